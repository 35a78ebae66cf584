"""Convert the book's pages to `.ipynb` files that need no MyST support."""
