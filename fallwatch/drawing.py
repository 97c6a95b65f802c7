"""What the hub sees, as pictures. Colours are blue, green, red."""

import cv2
import numpy as np

from edge.colour.stage import ColourStage
from edge.depth.stage import DepthStage
from edge.detection.match import rasterise
from edge.detection.observer import Observer
from edge.geometry import Lens
from edge.kernels import Array
from edge.people import Posture
from edge.skeleton import BONES

Colour = tuple[int, int, int]
PAPER, INK, FAINT = (28, 24, 22), (240, 240, 240), (120, 115, 110)
GREEN, AMBER, RED, CYAN, MAGENTA = (
    (110, 200, 80),
    (40, 180, 250),
    (70, 70, 240),
    (240, 220, 60),
    (230, 90, 230),
)
POSTURES = {Posture.UP: GREEN, Posture.UNSURE: AMBER, Posture.DOWN: RED}
VIEW_SIZE_PX = (480, 360)
BLACK_AT_M = 7.0


def write(picture: Array, text: str, at: tuple[int, int], colour: Colour = INK) -> None:
    for shift, ink in ((1, PAPER), (0, colour)):
        where = (at[0] + shift, at[1] + shift)
        cv2.putText(picture, text, where, cv2.FONT_HERSHEY_SIMPLEX, 0.5, ink, 1, cv2.LINE_AA)


def both_views(observer: Observer, bgr: Array | None) -> Array:
    """Side by side. `bgr` is the last colour frame."""
    depth = depth_view(observer.depth) if observer.depth else None
    colour = _colour_view(observer, observer.colour, bgr) if observer.colour and bgr is not None else None
    return np.hstack([_framed(depth, "depth"), _framed(colour, "colour")])


def _framed(view: Array | None, name: str) -> Array:
    frame = np.full((VIEW_SIZE_PX[1], VIEW_SIZE_PX[0], 3), PAPER, np.uint8)
    if view is not None:
        top, left = (np.subtract(frame.shape, view.shape) // 2)[:2]
        frame[top : top + view.shape[0], left : left + view.shape[1]] = view
    write(frame, name if view is not None else f"no {name}", (8, 20))
    return frame


def _enlarged(lens: Lens) -> Lens:
    scale = min(VIEW_SIZE_PX[0] / lens.width, VIEW_SIZE_PX[1] / lens.height)
    return lens.resized(max(1, int(lens.width * scale)), max(1, int(lens.height * scale)))


def depth_view(stage: DepthStage) -> Array:
    grey = np.where(stage.depth_m > 0, np.clip(235 * (1 - stage.depth_m / BLACK_AT_M), 20, 255), 0)
    small = cv2.cvtColor(grey.astype(np.uint8), cv2.COLOR_GRAY2BGR)
    seen = [track for track in stage.tracks if track.seen_s == stage.seen_s and stage.sees_anything]
    for track in seen:
        tint, pixels = POSTURES[track.posture] if track.is_person else FAINT, small.reshape(-1, 3)
        pixels[track.cloud.pixels] = 0.3 * pixels[track.cloud.pixels] + 0.6 * np.array(tint)
    lens = _enlarged(stage.grid.lens)
    view = cv2.resize(small, (lens.width, lens.height), interpolation=cv2.INTER_NEAREST)
    for track in seen:
        if track.is_person and stage.view:
            points_m = stage.view.pose.to_camera(track.joints_m)
            points_m[:, 2] = np.maximum(points_m[:, 2], 0.1)
            pixels = np.rint(lens.project(points_m)).astype(np.int32)
            cv2.polylines(view, list(pixels[BONES]), False, INK, 2, cv2.LINE_AA)
            left, top = pixels.min(0).tolist()
            write(view, f"{track.person}: {track.posture}", (max(left, 4), max(top - 16, 40)))
    return view


def _colour_view(observer: Observer, stage: ColourStage, bgr: Array) -> Array:
    small, lens = stage.canvas.lens, _enlarged(stage.canvas.lens)
    size, scale = (lens.width, lens.height), lens.fx / small.fx
    view = cv2.resize(stage.canvas.paint(bgr) * stage.canvas.covered[..., None], size)
    for figure in stage.figures:
        if figure.seen_s == stage.seen_s and stage.sees_anything:
            _outline(
                view,
                cv2.resize(figure.silhouette.mask * 255, size) > 127,
                GREEN if figure.has_moved else FAINT,
            )
            cv2.ellipse(view, figure.ellipse.in_pixels(lens), CYAN, 1, cv2.LINE_AA)
    for row, link in enumerate(link for link in observer.links.values() if link.cylinders is not None):
        rods = (link.cylinders + np.array([0.5, 0.5, 0.5, 0.5, 0])) * scale
        _outline(view, rasterise(rods, lens.height, lens.width), MAGENTA)
        write(
            view, f"match {link.matches.at(stage.seen_s)[0]:.2f}", (8, lens.height - 10 - 20 * row), MAGENTA
        )
    return view


def _outline(view: Array, mask: Array, colour: Colour) -> None:
    outlines, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(view, outlines, -1, colour, 1, cv2.LINE_AA)
