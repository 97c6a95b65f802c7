"""`fallwatch calibrate`."""

import json
from pathlib import Path

import numpy as np

from calibration.chessboard import find_boards, fit_lens, parse_board
from calibration.lens_files import read_lens
from calibration.overhead import PoorWalkError, solve_walk
from calibration.room import draw_plan, propose_zones
from calibration.walk import WalkWatcher
from edge.calibration import Calibration
from edge.cameras import Use
from edge.errors import FallwatchError
from edge.geometry import Lens
from edge.recordings.opening import open_recording
from edge.troubles import Trouble
from fallwatch.replay import as_far_as_it_goes, with_intrinsics, with_progress


def calibrate_lens(source: Path, board_text: str | None, as_json: bool) -> None:
    more: dict[str, object]
    if source.is_dir():
        board = parse_board(board_text or "", "--board")
        photos = find_boards(source, board)
        fit = fit_lens(source, photos, board)
        lens, more = (
            fit.lens,
            {"rms_px": round(fit.rms_px, 3), "photos": len(photos.corners), "skipped": photos.skipped},
        )
        notes = [f"It fits {len(photos.corners)} photos to {fit.rms_px:.2f} px RMS."]
        notes += [f"Skipped {name}: {reason}." for name, reason in photos.skipped.items()]
    else:
        lens, is_sized = _read_lens(source)
        more = {"size_is_known": is_sized}
        notes = (
            [] if is_sized else ["The file gives no image size, so that is a guess from the lens's centre."]
        )
    if as_json:
        print(json.dumps(lens.model_dump(mode="json") | more))
        return
    print(f"A {lens.model} lens for {lens.width}x{lens.height} pictures.")
    print(f"fx {lens.fx:.1f}, fy {lens.fy:.1f}, cx {lens.cx:.1f}, cy {lens.cy:.1f}")
    print("distortion", *(f"{term:.4f}" for term in lens.distortion))
    for note in notes:
        print(note)


def calibrate_room(
    path: Path,
    intrinsics: str | None,
    depth_scale: float | None,
    colour_lens: Path | None,
    as_json: bool,
    models: Path,
) -> None:
    """Of any calibration that the recording holds, only the depth lens is used."""
    recording = open_recording(path, depth_scale)
    if recording.holds is Use.COLOUR:
        raise FallwatchError(f"{path}: holds colour alone; record with the depth camera too.")
    known = with_intrinsics(recording, Use.DEPTH, intrinsics) if intrinsics else recording.calibration
    watcher = WalkWatcher(Calibration(depth_lens=known.depth_lens), models)
    for frame in with_progress(as_far_as_it_goes(recording.frames(recording.holds)), recording.duration_s):
        watcher.see(frame)
    stage, solution = watcher.observer.depth, None
    if not (stage and stage.view):
        raise FallwatchError(f"{path}: {Trouble.NO_FLOOR.explain()}")
    found = Calibration(depth_lens=stage.lens, floor=stage.view.floor)
    if recording.holds is Use.BOTH:
        try:
            solution = solve_walk(watcher.walk, _read_lens(colour_lens)[0] if colour_lens else None)
        except PoorWalkError as error:
            raise FallwatchError(f"{path}: {error}") from error
        found = solution.calibration
    found = found.model_copy(update={"zones": propose_zones(stage), "plan": draw_plan(stage)})
    if as_json:
        quality = solution and {
            "match": round(solution.match, 3),
            "doubt_m": round(solution.doubt_m, 3),
            "moments": solution.moments,
        }
        print(json.dumps({"calibration": found.model_dump(mode="json")} | (quality or {})))
        return
    print(f"depth camera   {stage.view.height_m:.2f} m up")
    for zone in found.zones or ():
        across_m, ahead_m = np.mean(zone.outline_m, 0)
        print(f"{zone.kind:<14} {zone.height_m:.2f} m high, {_place(across_m, ahead_m)}")
    if solution and found.colour_pose and found.colour_lens:
        across_m, ahead_m, up_m = found.colour_pose.position_m
        print(f"colour camera  {up_m:.2f} m up, {_place(across_m, ahead_m)}")
        print(f"focal length   {found.colour_lens.fx:.0f} px")
        print(f"delay          {1000 * found.colour_delay_s:.0f} ms")
        print(f"overlap        {solution.match:.0%} of skeleton and silhouette")
        print(f"doubt          {100 * solution.doubt_m:.0f} cm between the walk's two halves")


def _place(across_m: float, ahead_m: float) -> str:
    return f"{ahead_m:.2f} m ahead of it, {across_m:.2f} m to its right"


def _read_lens(path: Path) -> tuple[Lens, bool]:
    with path.open("rb") as file:
        return read_lens(path, file)
