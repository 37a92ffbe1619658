"""Learners of passenger behaviour."""
