"""The stored assignment, its roster, its handout, and its exports to other graders."""
