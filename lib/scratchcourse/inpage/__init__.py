"""Python in the pages of the book: the runtime, its worker, live cells and answer boxes."""
