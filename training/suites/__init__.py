"""Scoring the models: one module for each suite of `fallwatch evaluate`."""
