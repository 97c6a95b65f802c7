"""The routes, put together behind the guard."""

import sqlite3
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from edge.errors import FallwatchError
from edge.worker import log_without_text
from fallwatch.web import (
    cameras,
    carer,
    contacts,
    history,
    metrics,
    monitoring,
    outputs,
    room,
    settings,
    signing_in,
    steps,
    update,
)
from fallwatch.web.access import RefusedError
from fallwatch.web.guard import Guard
from fallwatch.web.site import Site, Visit

MODULES = (
    signing_in,
    carer,
    history,
    settings,
    update,
    steps,
    cameras,
    room,
    outputs,
    contacts,
    monitoring,
    metrics,
)


def make_app(site: Site) -> ASGIApp:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.site = site
    for module in MODULES:
        app.include_router(module.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (
        FallwatchError,
        RequestValidationError,
        ClientDisconnect,
        HTTPException,
        sqlite3.Error,
        Exception,
    ):
        app.add_exception_handler(kind, _explain)
    return Guard(app, site)


def _explain(request: Request, error: Exception) -> Response:
    """As text for the pages' own script, which shows it beside the form and keeps what was typed."""
    match error:
        case FallwatchError():
            text, status = str(error), error.status if isinstance(error, RefusedError) else 400
        case RequestValidationError():  # its own text repeats the values, passwords and all
            problem = error.errors()[0]
            text, status = f"{str(problem['loc'][-1]).replace('_', ' ')}: {problem['msg']}.", 400
        case ClientDisconnect():
            text, status = "The request was cut short.", 400
        case HTTPException():
            text, status = f"{error.detail}.", error.status_code
        case sqlite3.Error():
            text, status = f"The journal cannot be used just now ({error}); check the disk.", 503
        case _:
            log_without_text("a page", error)
            text, status = "The page has failed; report the fault with the hub's log.", 500
    if "text/html" in request.headers.get("accept", ""):
        return Visit(request).page("error.html", status, text=text)
    return PlainTextResponse(text, status)
