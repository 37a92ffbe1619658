"""The job of the intent and slot model, and what builds on its runs."""
