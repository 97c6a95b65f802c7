"""Who may use the pages: the claim code, the password, and the phones that are signed in."""

import hashlib
import hmac
import math
import re
import secrets
import threading
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Literal

from edge.errors import FallwatchError
from edge.geometry import Record
from edge.settings_messaging import MAX_NAME_LENGTH
from edge.storage.folder import read_or_set_aside, write_record
from fallwatch.naming import letters
from fallwatch.setup.steward import saving
from fallwatch.web.throttle import Throttle

PASSWORD_LENGTH = (8, 200)
MAX_SESSIONS = 100


class RefusedError(FallwatchError):
    def __init__(self, text: str, status: int) -> None:
        super().__init__(text)
        self.status = status


class Keys(Record):
    version: Literal[1] = 1
    claim_code: str | None = None
    salt: str = ""
    password_scrypt: str | None = None
    sessions: dict[str, str] = {}  # noqa: RUF012
    """The SHA-256 of each token, and its holder's name."""


class Access:
    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.RLock()
        self._stamp = self._stamp_now()
        self._keys = read_or_set_aside(path, Keys) if self._stamp else Keys()
        # One address cannot guess quickly, nor can many together. Whoever is signed in stays so.
        self._each_guesser, self._all_guessers = Throttle(5, 60.0), Throttle(30, 10.0)

    @property
    def is_claimed(self) -> bool:
        return self._current().password_scrypt is not None

    def claim_code(self) -> str | None:
        """None once the hub is claimed."""
        with self._lock:
            if not (self.is_claimed or self._keys.claim_code):
                self._keep(Keys(claim_code=f"{letters(4)}-{letters(4)}"))
            return self._keys.claim_code

    def claim(self, code: str, password: str, name: str, address: str) -> str:
        """Each of these three returns the token of a new session."""
        with self._lock:
            wanted = self.claim_code()
            if not wanted:
                raise RefusedError("This hub has been claimed already; sign in.", 403)
            self._guess(address)
            if not hmac.compare_digest(_bare(code), _bare(wanted)):
                raise RefusedError("That is not the hub's claim code; check it, and try again.", 403)
            self._forgive(address)
            return self.set_password(password, name)

    def sign_in(self, password: str, name: str, address: str) -> str:
        self.check(password, address)
        with self._lock:
            keys, token = _with_session(self._current(), name)
            self._keep(keys)
            return token

    def set_password(self, password: str, name: str) -> str:
        """Everyone else is signed out."""
        if not PASSWORD_LENGTH[0] <= len(password) <= PASSWORD_LENGTH[1]:
            raise FallwatchError("Choose a password of {} to {} characters.".format(*PASSWORD_LENGTH))
        salt = secrets.token_hex(16)
        keys, token = _with_session(Keys(salt=salt, password_scrypt=_scrypt(password, salt)), name)
        with self._lock, saving(self._path):
            write_record(self._path, keys)
            self._keys, self._stamp = keys, self._stamp_now()
        return token

    def check(self, password: str, address: str) -> None:
        self._guess(address)
        with self._lock:  # one at a time, as each takes 32 MB
            keys = self._current()
            if not hmac.compare_digest(_scrypt(password, keys.salt), keys.password_scrypt or ""):
                raise RefusedError("That is not the password.", 403)
        self._forgive(address)

    def holder_of(self, token: str) -> str | None:
        return self._current().sessions.get(_sha256(token))

    def sign_out(self, token: str) -> None:
        with self._lock:
            sessions = {key: name for key, name in self._current().sessions.items() if key != _sha256(token)}
            self._keep(self._keys.model_copy(update={"sessions": sessions}))

    def _guess(self, address: str) -> None:
        if wait_s := self._each_guesser.take(address) or self._all_guessers.take():
            raise RefusedError(f"Too many wrong tries; wait {math.ceil(wait_s)} seconds.", 429)

    def _forgive(self, address: str) -> None:
        self._each_guesser.give_back(address)
        self._all_guessers.give_back()

    def _current(self) -> Keys:
        """`fallwatch claim --reset` changes the file from another process."""
        if (stamp := self._stamp_now()) != self._stamp:
            with suppress(OSError):
                self._keys, self._stamp = read_or_set_aside(self._path, Keys), stamp
        return self._keys

    def _keep(self, keys: Keys) -> None:
        """A full disk must not keep a carer from signing in."""
        self._keys = keys
        with suppress(OSError):
            write_record(self._path, keys)
            self._stamp = self._stamp_now()

    def _stamp_now(self) -> tuple[int, int] | None:
        try:
            status = self._path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return status.st_ino, status.st_mtime_ns


def _with_session(keys: Keys, name: str) -> tuple[Keys, str]:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise FallwatchError(
            f"Give your name, in up to {MAX_NAME_LENGTH} letters; the history shows who acted."
        )
    token = secrets.token_urlsafe(32)
    sessions = [*keys.sessions.items(), (_sha256(token), name)][-MAX_SESSIONS:]
    return keys.model_copy(update={"sessions": dict(sessions)}), token


def _scrypt(password: str, salt: str) -> str:
    typed = unicodedata.normalize("NFKC", password).encode()
    return hashlib.scrypt(typed, salt=salt.encode(), n=2**15, r=8, p=1, maxmem=2**26).hex()


def _sha256(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _bare(code: str) -> bytes:
    return re.sub(r"[\W_]", "", code.upper()).encode()
