"""DEPTH.npy OUT.db3 FPS: millimetre frames into a recording, by the RealSense SDK's software camera."""

import sys
import time

import numpy as np
import pyrealsense2 as rs

# Not the usual millimetre, so that a driver that ignores the unit is caught.
UNIT_M = 0.00025

frames = np.rint(np.load(sys.argv[1]) * (0.001 / UNIT_M)).astype(np.uint16)
height, width, fps = *frames.shape[1:], int(sys.argv[3])
lens = rs.intrinsics()
lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy = width, height, 571.2, 571.2, 319.5, 239.5
stream = rs.video_stream()
stream.type, stream.fmt, stream.bpp, stream.intrinsics = rs.stream.depth, rs.format.z16, 2, lens
stream.width, stream.height, stream.fps = width, height, fps

device = rs.software_device()
sensor = device.add_sensor("Depth")
profile = sensor.add_video_stream(stream, True)
sensor.add_read_only_option(rs.option.depth_units, UNIT_M)
recorder = rs.recorder(sys.argv[2], device)
sensor.open(profile)
sensor.start(lambda _: None)
began_s = time.monotonic()
for number, pixels in enumerate(frames):
    time.sleep(max(0, began_s + number / fps - time.monotonic()))  # the recorder keeps time by its own clock
    frame = rs.software_video_frame()
    frame.pixels, frame.bpp, frame.stride, frame.depth_units = pixels, 2, 2 * width, UNIT_M
    frame.timestamp, frame.domain, frame.frame_number = (
        1000 * number / fps,
        rs.timestamp_domain.hardware_clock,
        number,
    )
    frame.profile = profile.as_video_stream_profile()
    sensor.on_video_frame(frame)
time.sleep(0.5)
sensor.stop()
sensor.close()
del recorder
