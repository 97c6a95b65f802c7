"""Noticing when a camera cannot see. No I/O, so a recording brings the same troubles as the room did."""
