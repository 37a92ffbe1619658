"""Dialogue corpora and their tables."""
