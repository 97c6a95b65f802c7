"""Which frame of the film shows now. Every stand-in camera asks this, so that they agree."""

import time

FPS = 15
# The film begins with this many frames of an empty room, and ends with as many of someone lying still.
STILL_FRAMES = 15


def frame_now(folder, frames, delay_s=0.0):
    """The room stays empty until the file `cue` gives the monotonic time at which the person comes in."""
    now_s, cue = time.monotonic() - delay_s, folder / "cue"
    tick = int(now_s * FPS)
    since = tick - int(float(cue.read_text()) * FPS) if cue.exists() else -1
    if since < 0:
        return tick % STILL_FRAMES
    return STILL_FRAMES + since if since < frames - STILL_FRAMES else frames - 1 - tick % STILL_FRAMES


def next_tick():
    time.sleep(1 / FPS - time.monotonic() % (1 / FPS) + 0.002)
    return int(time.monotonic() * FPS)
