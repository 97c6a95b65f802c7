"""The one error that is meant for users."""


class FallwatchError(Exception):
    """A fault that the user can mend. Its text is one line that names the file or device, and the remedy."""
