"""Rooms, bodies, motion and sensor faults, rendered to both cameras."""
