"""Training of the intent and slot model."""
