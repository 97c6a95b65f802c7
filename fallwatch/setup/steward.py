"""Changing a running hub's settings and calibration: each is checked, then saved, and only then used."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from edge.appliance.hub import Hub
from edge.calibration import Calibration
from edge.detection.memory import Memory
from edge.errors import FallwatchError
from edge.settings_file import Revision


@contextmanager
def saving(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FallwatchError(
            f"{path} cannot be written ({error.strerror}), so nothing was changed."
        ) from None


@contextmanager
def nothing_saved_unless() -> Iterator[None]:
    """Around a trial of what was typed."""
    try:
        yield
    except FallwatchError as error:
        raise FallwatchError(f"Nothing was saved: {error}.") from None


class Steward:
    def __init__(self, hub: Hub, settings_path: Path) -> None:
        self.lock = threading.RLock()
        """Held from reading what is there to writing what follows from it."""
        self._hub, self._path = hub, settings_path

    def revise(self, changes: dict[str, Any]) -> Revision:
        with saving(self._path):
            return Revision.of(self._path, changes)

    def change(self, changes: dict[str, Any], what: str, by: str) -> None:
        hub = self._hub
        with self.lock:
            revision = self.revise(changes)
            # These two take a restart, whatever has been typed into the file meanwhile.
            kept = {"state_folder": hub.settings.state_folder, "page": hub.settings.page}
            use = partial(hub.reconfigure, revision.settings.model_copy(update=kept))
            self._carry_out(self._path, revision.save, use, what, by)

    def recalibrate(self, calibration: Calibration, empty_room: Memory | None, what: str, by: str) -> None:
        hub = self._hub
        save, use = (
            partial(hub.folder.write_calibration, calibration),
            partial(hub.recalibrate, calibration, empty_room),
        )
        with self.lock:
            self._carry_out(hub.folder.calibration, save, use, what, by)

    def _carry_out(
        self, path: Path, save: Callable[[], None], use: Callable[[], None], what: str, by: str
    ) -> None:
        def apply() -> None:
            use()
            self._hub.note_change(what, by)

        self._hub.errands.run(self._hub.check_is_calm)
        with saving(path):
            save()
        self._hub.errands.run(apply)
