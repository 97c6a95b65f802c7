"""The names in our own recordings. docs/recordings.md describes the format."""

VERSION = "1"
METADATA = "fallwatch"
DEPTH_TOPIC, COLOUR_TOPIC = "/depth/image", "/colour/image"
DEPTH_ENCODING = "16UC1"
FLOOR_FRAME, DEPTH_FRAME, COLOUR_FRAME = "floor", "depth", "colour"
