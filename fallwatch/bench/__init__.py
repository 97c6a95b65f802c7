"""`fallwatch bench`."""
