"""The shipped ONNX files, each with its card."""

from pathlib import Path

SHIPPED = Path(__file__).parent
