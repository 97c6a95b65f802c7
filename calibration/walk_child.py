"""Solving a walk in a process of its own, since it keeps a core and the GIL busy for seconds."""

import os
import pickle
import subprocess
import sys

from calibration.walk import Walk
from edge.calibration import Calibration
from edge.errors import FallwatchError
from edge.geometry import Lens

PATIENCE_S = 120.0


def solve_in_child(walk: Walk, lens: Lens | None) -> Calibration:
    """The pictures go down a pipe, and never to the disk."""
    command = [sys.executable, "-P", "-m", __name__]
    try:
        child = subprocess.run(
            command, input=pickle.dumps((walk, lens)), stdout=subprocess.PIPE, timeout=PATIENCE_S, check=True
        )
    except subprocess.SubprocessError:
        raise FallwatchError("The hub could not work the walk out; walk again.") from None
    answer = pickle.loads(child.stdout)
    if isinstance(answer, str):
        raise FallwatchError(answer)
    return answer


def _solve() -> Calibration | str:
    os.nice(10)
    from calibration.overhead import solve_walk  # SciPy stays out of the hub's own process

    try:
        return solve_walk(*pickle.load(sys.stdin.buffer)).calibration
    except FallwatchError as error:
        return str(error)


if __name__ == "__main__":
    pickle.dump(_solve(), sys.stdout.buffer)
