"""What the disk image does around the hub: its start, its screen and its updates."""
