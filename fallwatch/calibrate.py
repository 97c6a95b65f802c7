"""`fallwatch calibrate`."""

import json
import re
from pathlib import Path

from calibration.chessboard import find_boards, fit_lens
from calibration.lens_files import read_lens
from calibration.overhead import PoorWalkError, solve_walk
from calibration.walk import WalkWatcher
from edge.cameras import Use
from edge.errors import FallwatchError
from edge.recordings.opening import open_recording
from fallwatch.replay import as_far_as_it_goes, with_intrinsics, with_progress

BOARD = re.compile(r"\s*(\d{1,2})\s*[x×]\s*(\d{1,2})\s*", re.IGNORECASE)  # noqa: RUF001


def calibrate_lens(source: Path, board_text: str | None, as_json: bool) -> None:
    more: dict[str, object]
    if source.is_dir():
        board = _board(board_text)
        photos = find_boards(source, board)
        fit = fit_lens(source, photos, board)
        lens, more = (
            fit.lens,
            {"rms_px": round(fit.rms_px, 3), "photos": len(photos.corners), "skipped": photos.skipped},
        )
        notes = [f"It fits {len(photos.corners)} photos to {fit.rms_px:.2f} px RMS."]
        notes += [f"Skipped {name}: {reason}." for name, reason in photos.skipped.items()]
    else:
        lens, is_sized = read_lens(source)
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


def _board(text: str | None) -> tuple[int, int]:
    sides = BOARD.fullmatch(text or "")
    if not sides or min(map(int, sides.groups())) < 3:
        raise FallwatchError("--board: give the inner corners across and down, such as 9x6.")
    return int(sides[1]), int(sides[2])


def calibrate_walk(
    path: Path, intrinsics: str | None, depth_scale: float | None, as_json: bool, models: Path
) -> None:
    """Of any calibration that the recording holds, only the depth lens is used."""
    recording = open_recording(path, depth_scale)
    if recording.holds is not Use.BOTH:
        raise FallwatchError(f"{path}: holds {recording.holds} alone; record a walk with both cameras.")
    known = with_intrinsics(recording, Use.DEPTH, intrinsics) if intrinsics else recording.calibration
    watcher = WalkWatcher(known.depth_lens, models)
    for frame in with_progress(as_far_as_it_goes(recording.frames(Use.BOTH)), recording.duration_s):
        watcher.see(frame)
    try:
        solution = solve_walk(watcher.walk)
    except PoorWalkError as error:
        raise FallwatchError(f"{path}: {error}") from error
    found = solution.calibration
    if as_json:
        quality = {
            "match": round(solution.match, 3),
            "doubt_m": round(solution.doubt_m, 3),
            "moments": solution.moments,
        }
        print(json.dumps({"calibration": found.model_dump(mode="json")} | quality))
        return
    assert found.floor and found.colour_pose and found.colour_lens
    across_m, ahead_m, up_m = found.colour_pose.position_m
    print(f"depth camera   {found.floor.camera_height_m:.2f} m up")
    print(f"colour camera  {up_m:.2f} m up, {ahead_m:.2f} m ahead of it, {across_m:.2f} m to its right")
    print(f"focal length   {found.colour_lens.fx:.0f} px")
    print(f"delay          {1000 * found.colour_delay_s:.0f} ms")
    print(f"overlap        {solution.match:.0%} of skeleton and silhouette")
    print(f"doubt          {100 * solution.doubt_m:.0f} cm between the walk's two halves")
