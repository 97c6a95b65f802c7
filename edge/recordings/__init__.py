"""Recordings: our own MCAP files, TUM RGB-D folders, URFD's videos and plain video."""
