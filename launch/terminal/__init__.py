"""The terminal job, its predictions and their files."""
