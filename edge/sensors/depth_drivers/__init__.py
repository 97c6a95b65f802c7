"""One driver for each make of depth camera. They import little, so that their process starts fast."""
