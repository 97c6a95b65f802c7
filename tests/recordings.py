"""Where real data is, if anywhere; and writing simulated frames in each form that `replay` reads."""

import os
from pathlib import Path

import av
import cv2
import numpy as np

from edge.frames import DepthFrame

DATA = Path(os.environ.get("FALLWATCH_DATA", Path(__file__).parents[2] / "shared/data"))
_FINE = ({"crf": "8"}, {"b": "2M"})


def write_tum(folder, frames, units_per_metre=5000):
    (folder / "pictures").mkdir(parents=True)
    lines = {"depth.txt": ["# timestamp filename"], "rgb.txt": []}
    for number, frame in enumerate(frames):
        name, is_depth = f"pictures/{number:04}.png", isinstance(frame, DepthFrame)
        picture = (frame.depth_mm * (units_per_metre / 1000)).astype(np.uint16) if is_depth else frame.bgr
        cv2.imwrite(folder / name, picture)
        lines["depth.txt" if is_depth else "rgb.txt"].append(f"{1305031102 + frame.t:.6f} {name}")
    for name, text in lines.items():
        (folder / name).write_text("\n".join(text) + "\n")
    return folder


def write_video(path, pictures, fps=30, **options):
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(
            "mpeg4" if path.suffix == ".avi" else "libx264", fps, options=_FINE[path.suffix == ".avi"]
        )
        stream.cctx.height, stream.cctx.width = pictures[0].shape[:2]
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="bgr24")))
        container.mux(stream.encode())
    return path


def urfd_picture(depth_mm, white_mm):
    grey = cv2.resize(depth_mm, (320, 240), interpolation=cv2.INTER_NEAREST) * (255 / white_mm)
    left = np.repeat(np.rint(grey).clip(0, 255)[..., None], 3, 2)
    return np.hstack([left, np.full_like(left, (40, 90, 160))]).astype(np.uint8)
