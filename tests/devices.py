"""Stand-ins for a relay board and a wireless key, and waiting for things that threads do."""

import os
import select
import threading
import time
import tty

from edge.outputs.keys import INPUT_EVENT

PATIENCE_S = 90


def wait_for(condition, patience_s=PATIENCE_S):
    """The patience only keeps a broken test from hanging."""
    end_s = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < end_s, "it never happened"
        time.sleep(0.02)
    return result


class FakeBoard:
    """A pseudo-terminal that obeys as an LCUS board does. Unplugged, it forgets."""

    def __init__(self, port):
        self.port, self.history, self.closed = port, [], set()
        self.plug_in()

    def plug_in(self):
        self._ours, self._theirs = os.openpty()
        tty.setraw(self._theirs)
        self.port.symlink_to(os.ttyname(self._theirs))
        self._unplugged = threading.Event()
        self._thread = threading.Thread(target=self._obey, daemon=True)
        self._thread.start()

    def unplug(self):
        if not self._unplugged.is_set():
            self._unplugged.set()
            self._thread.join()
            self.port.unlink()
            os.close(self._ours)
            os.close(self._theirs)
            self.closed = set()

    def _obey(self):
        data = b""
        while not self._unplugged.is_set():
            if select.select([self._ours], [], [], 0.01)[0]:
                data += os.read(self._ours, 256)
            while len(data) >= 4:
                (start, channel, state, total), data = data[:4], data[4:]
                if start == 0xA0 and total == start + channel + state:
                    self.history.append((channel, state))
                    self.closed = self.closed | {channel} if state else self.closed - {channel}


class FakeKey:
    """A pipe that sends what /dev/input would."""

    def __init__(self, path):
        self.path = path
        os.mkfifo(path)
        self._pipe = os.open(path, os.O_RDWR)

    def press(self, code=28):
        scan, down, repeat, up, sync = (4, 4, 7), (1, code, 1), (1, code, 2), (1, code, 0), (0, 0, 0)
        os.write(
            self._pipe, b"".join(INPUT_EVENT.pack(0, 0, *each) for each in (scan, down, sync, repeat, up))
        )

    def unplug(self):
        self.path.unlink()
        os.close(self._pipe)
