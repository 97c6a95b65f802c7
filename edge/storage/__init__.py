"""What the hub keeps on its disk. docs/formats.md describes each file."""
