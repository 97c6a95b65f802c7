"""The front door: the command line, and what it shows."""

import os

# A frame's arrays are too small to share among threads, and idle ones spin. Read when the libraries load.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
# So that a small file which unpacks to gigabytes is refused by its header.
os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(4096**2))
