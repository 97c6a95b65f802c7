"""The live hub: the loop between real cameras, real outputs and the disk."""
