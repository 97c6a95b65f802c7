"""A web request that goes only where it was told to, and whose failure gives no address away."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import requests

from edge.errors import FallwatchError

PATIENCE_S = 8.0
# Its warnings repeat the address.
logging.getLogger("urllib3").propagate = False


@contextmanager
def fetching(url: str, silence_s: float = PATIENCE_S, **options: Any) -> Iterator[requests.Response]:
    """The body is not read unless it is asked for."""
    try:
        with requests.get(
            url, stream=True, allow_redirects=False, timeout=(PATIENCE_S, silence_s), **options
        ) as response:
            if response.status_code >= HTTPStatus.MULTIPLE_CHOICES:
                raise FallwatchError(refusal(response.status_code))
            yield response
    except requests.exceptions.SSLError:
        raise FallwatchError("the server's certificate cannot be trusted") from None
    except (requests.RequestException, ValueError):
        raise FallwatchError("the server cannot be reached, or does not answer") from None


def refusal(status: int) -> str:
    phrase = next((f" ({each.phrase})" for each in HTTPStatus if each == status), "")
    return f"the server answers {status}{phrase}"
