"""What the hub keeps on its disk. docs/storage.md describes each file."""
