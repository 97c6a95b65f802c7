"""RealSense cameras, through pyrealsense2."""

from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from edge.millimetres import to_millimetres
from edge.sensors.depth_drivers.driver import Driver, Reading

# The library can look for cameras on the network, and the hub contacts no host that it was not given.
USB_ONLY = '{"dds": {"enabled": false}}'
# The D400s' full width of view at a modest size; then what USB 2 and the other models can do.
MODES = ((848, 480, 30), (640, 480, 30), (640, 480, 15), (0, 0, 0))


def _open(library: ModuleType, playback: Path | None) -> Iterator[Reading] | None:
    context = library.context(USB_ONLY)
    if not (playback or len(context.query_devices())):
        return None
    pipeline = library.pipeline(context)
    for width, height, fps in MODES:
        config = library.config()
        if playback:
            config.enable_device_from_file(str(playback), repeat_playback=True)
        config.enable_stream(library.stream.depth, width, height, library.format.z16, fps)
        if config.can_resolve(library.pipeline_wrapper(pipeline)):
            break
    pipeline.start(config)
    return _readings(pipeline)


def _readings(pipeline: Any) -> Iterator[Reading]:
    while True:
        if frame := pipeline.wait_for_frames().get_depth_frame():
            lens = (
                frame.profile.as_video_stream_profile().intrinsics
            )  # of a picture that is already rectified
            depth_mm = to_millimetres(np.asanyarray(frame.get_data()) * np.float32(1000 * frame.get_units()))
            yield Reading(frame.timestamp, depth_mm, (lens.fx, lens.fy, lens.ppx, lens.ppy))


DRIVER = Driver(
    name="RealSense",
    library="pyrealsense2",
    how_to_get="`make install-realsense`",
    usb_ids="(8086:0(ad[1-6]|af[2e6f]|b0[0-7c]|b3a|b4[9bdf]|b5[2bc]|b6[48])|38e5:....)",
    open=_open,
)
