"""Solvers for a camera's lens, and for the overhead camera's pose and delay. No web code."""
