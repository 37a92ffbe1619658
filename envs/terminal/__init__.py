"""The airport terminal simulator."""
