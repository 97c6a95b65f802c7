"""Simulated homes, streamed through the shipped loop."""
