"""Simulated users, scoring and the Gymnasium environments."""
