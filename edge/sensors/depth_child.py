"""The child process that runs a depth driver. It hands over frames and does nothing else."""

import ctypes
import os
import pickle
import signal
import sys
from pathlib import Path

from edge.cameras import DepthModel
from edge.sensors.depth_drivers.finding import open_camera
from edge.troubles import DeviceError, Trouble

_PR_SET_PDEATHSIG = 1


def main(descriptor: int, model: DepthModel, playback: Path | None) -> None:
    # A driver that has hung would never notice that the hub had gone, and would keep the camera.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    with os.fdopen(descriptor, "wb") as pipe:
        try:
            for reading in open_camera(model, playback):
                pickle.dump(reading, pipe)
                pipe.flush()
        except DeviceError as error:
            pickle.dump(error, pipe)
        except Exception as error:  # the drivers raise whatever they like
            pickle.dump(DeviceError(Trouble.DEPTH_DRIVER, " ".join(str(error).split())[:200]), pipe)


if __name__ == "__main__":
    main(int(sys.argv[1]), DepthModel(sys.argv[2]), Path(sys.argv[3]) if sys.argv[3] else None)
