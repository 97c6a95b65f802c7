"""The firmware: frames in, events out."""

import os

# ONNX Runtime reports to its makers unless this is set before it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# The RealSense library keeps usage figures, and would send them if anyone had ever agreed to that.
os.environ["RS2_RUM_CLOUD_ENABLED"] = "0"
