"""The dialogue job, and what builds on its runs."""
