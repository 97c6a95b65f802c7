"""The wizard's cameras: choosing them, their live views, and measuring a lens."""

import time
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal

import cv2
from fastapi import APIRouter, Form, UploadFile
from fastapi.responses import JSONResponse, Response

from calibration.chessboard import parse_board
from calibration.lens_files import check_lens_suits, read_lens
from edge.calibration import Calibration
from edge.cameras import DepthModel, Use
from edge.errors import FallwatchError
from edge.frames import ColourFrame
from edge.sensors.depth_drivers.finding import DRIVERS, plugged_in
from edge.troubles import Trouble
from fallwatch.setup import finding, views
from fallwatch.setup.wizard import Step
from fallwatch.web.access import RefusedError
from fallwatch.web.plan import draw
from fallwatch.web.site import Typed, Visit, Visiting, go_to
from fallwatch.web.steps import onward, step_page

router = APIRouter(prefix="/setup")


@router.get("/cameras")
def cameras_page(visit: Visiting) -> Response:
    settings = visit.hub.settings
    return step_page(
        visit,
        Step.CAMERAS,
        has_depth=settings.has_depth,
        found_depth=[driver.name for driver in plugged_in()],
        lacking=[driver.name for driver in DRIVERS.values() if not find_spec(driver.library)],
        colour=settings.colour and settings.colour.place,
        usb_cameras=finding.usb_cameras(),
        makes=finding.STREAM_PATHS,
    )


@router.post("/cameras/depth")
def choose_depth(visit: Visiting, camera: Annotated[DepthModel, Form()]) -> Response:
    visit.wizard.change_cameras({"depth": {"camera": camera.value}}, visit.by)
    return go_to("/setup/cameras")


@router.post("/cameras/network")
def choose_network(
    visit: Visiting, address: Typed, make: Typed = "", username: Typed = "", password: Typed = ""
) -> Response:
    login = {"username": username.strip(), "password": password}
    return _choose_colour(visit, [{"url": url, **login} for url in finding.stream_urls(address, make)])


@router.post("/cameras/usb")
def choose_usb(visit: Visiting, device: Annotated[Path, Form()]) -> Response:
    if device not in finding.usb_cameras():
        raise FallwatchError("That camera is no longer plugged in; plug it in, and load the page again.")
    return _choose_colour(visit, [{"device": str(device)}])


def _choose_colour(visit: Visit, tables: list[dict[str, Any]]) -> Response:
    """The one that is there goes on watching until another has shown a picture."""
    cameras = [
        colour for table in tables if (colour := visit.site.steward.revise({"colour": table}).settings.colour)
    ]
    if visit.hub.settings.colour not in cameras:
        chosen = tables[finding.first_that_shows(cameras, visit.hub.rig.makers)]
        visit.wizard.change_cameras({"colour": chosen}, visit.by)
    return go_to("/setup/cameras")


@router.post("/cameras/no-colour")
def remove_colour(visit: Visiting) -> Response:
    visit.wizard.change_cameras({"colour": None}, visit.by)
    return go_to("/setup/cameras")


@router.post("/cameras")
def finish_cameras(visit: Visiting) -> Response:
    hub = visit.hub
    if not hub.settings.cameras:
        raise FallwatchError("Choose at least one camera.")
    for camera, feed in hub.rig.feeds.items():
        for trouble, detail in feed.faults.items():
            raise FallwatchError(
                f"{trouble.text} ({detail or camera}). Mend it, or go on without that camera."
            )
    visit.wizard.note({Step.CAMERAS})
    return onward(visit)


@router.get("/advice")
def advice(visit: Visiting) -> Response:
    wizard, studio, answers = visit.wizard, visit.wizard.studio, {}
    with studio.watcher(Calibration()) as watcher:
        if (stage := watcher.observer.depth) and views.has_been_turned(stage) and not wizard.is_busy:
            studio.begin(Calibration())
        for camera, feed in visit.hub.rig.feeds.items():
            frame, stage = studio.latest(camera), watcher.observer.depth
            if isinstance(frame, ColourFrame):
                answers[camera] = views.colour_advice(frame)
            elif frame and stage:
                answers[camera] = views.depth_advice(stage)
            else:
                faults = [trouble.explain(detail) for trouble, detail in feed.faults.items()]
                answers[camera] = (False, " ".join(faults) or "Waiting for its first picture.")
    return JSONResponse(answers)


@router.post("/viewing")
def set_viewing(
    visit: Visiting, on: Annotated[bool, Form()], back: Annotated[Step | Literal["lens"], Form()]
) -> Response:
    viewing = visit.hub.viewing
    visit.hub.errands.run((lambda: viewing.begin(visit.by, time.monotonic())) if on else viewing.end)
    return go_to(f"/setup/{back}")


@router.get("/view/{name}.jpg")
def view(visit: Visiting, name: Literal["depth", "colour", "above"]) -> Response:
    """The only route that gives a picture."""
    wizard = visit.wizard
    if not visit.hub.viewing.is_open_to(visit.by, time.monotonic()):
        raise RefusedError("The live views are off.", 403)
    with wizard.studio.watcher(wizard.known) as watcher:
        stage, known = watcher.observer.depth, wizard.known
        frame = wizard.studio.latest(Use.DEPTH if name == "depth" else Use.COLOUR)
        if name == "depth" and frame and stage:
            picture = views.depth_picture(stage)
        elif name == "colour" and isinstance(frame, ColourFrame):
            picture = views.colour_picture(frame, watcher.observer, wizard.progress.solved or known)
        elif isinstance(frame, ColourFrame) and known.colour_lens and known.colour_pose:
            drawing = draw(known.model_copy(update={"zones": None}), visit.hub.settings.has_depth)
            picture = views.from_above(frame, known, drawing.low_m, drawing.high_m)
        else:
            raise RefusedError("That camera sends no pictures just now.", 503)
    return Response(
        cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, 75))[1].tobytes(), media_type="image/jpeg"
    )


@router.get("/lens")
def lens_page(visit: Visiting) -> Response:
    return step_page(visit, Step.WALK, "lens", lens=visit.wizard.progress.lens)


@router.post("/lens/board")
def measure_lens(visit: Visiting, board: Typed) -> Response:
    if not visit.hub.settings.colour:
        raise FallwatchError("Choose a colour camera first.")
    visit.wizard.begin_lens(parse_board(board, "The board"))
    return go_to("/setup/lens")


@router.post("/lens/file")
def import_lens(visit: Visiting, file: UploadFile) -> Response:
    lens, is_sized = read_lens(Path(file.filename or "The file"), file.file)
    stage = visit.hub.loop.detector.observer.colour
    if not stage:
        raise FallwatchError(Trouble.COLOUR_SILENT.explain())
    size_px = (stage.lens.width, stage.lens.height)
    if not is_sized:
        raise FallwatchError(
            "The file does not say what size its pictures were; add image_width and image_height."
        )
    check_lens_suits(lens, size_px)
    visit.wizard.note(lens=lens)
    return go_to("/setup/lens")


@router.post("/lens/forget")
def forget_lens(visit: Visiting) -> Response:
    visit.wizard.note(lens=None)
    return go_to("/setup/lens")
