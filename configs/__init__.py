"""Presets and domain specs, and the readers of what users write and store."""
