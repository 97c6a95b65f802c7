"""Claiming the hub, signing in and out, and changing the password."""

from fastapi import APIRouter
from fastapi.responses import Response

from fallwatch.web.guard import COOKIE
from fallwatch.web.site import Typed, Visit, Visiting, go_to

router = APIRouter()
# As long as browsers allow: nobody should be hunting for a password during an alarm.
SIGNED_IN_S = 400 * 86_400


@router.get("/claim")
def claim_page(visit: Visiting) -> Response:
    return go_to("/sign-in") if visit.site.access.is_claimed else visit.page("claim.html")


@router.post("/claim")
def claim(visit: Visiting, code: Typed, name: Typed, password: Typed) -> Response:
    token = visit.site.access.claim(code, password, name, visit.address)
    visit.hub.errands.run(lambda: visit.hub.note_change("the password, by claiming the hub", name))
    return _signed_in(visit, token, "/setup" if visit.wizard.next_step else "/")


@router.get("/sign-in")
def sign_in_page(visit: Visiting) -> Response:
    return visit.page("sign_in.html") if visit.site.access.is_claimed else go_to("/claim")


@router.post("/sign-in")
def sign_in(visit: Visiting, name: Typed, password: Typed) -> Response:
    return _signed_in(visit, visit.site.access.sign_in(password, name, visit.address), "/")


@router.post("/sign-out")
def sign_out(visit: Visiting) -> Response:
    visit.site.access.sign_out(visit.request.cookies[COOKIE])
    response = go_to("/sign-in")
    response.delete_cookie(COOKIE)
    return response


@router.post("/settings/password")
def change_password(visit: Visiting, old_password: Typed, password: Typed) -> Response:
    visit.site.access.check(old_password, visit.address)
    token = visit.site.access.set_password(password, visit.by)
    visit.hub.errands.run(lambda: visit.hub.note_change("the password", visit.by))
    return _signed_in(visit, token, "/settings?said=password")


def _signed_in(visit: Visit, token: str, path: str) -> Response:
    response, is_secure = go_to(path), visit.request.url.scheme == "https"
    response.set_cookie(COOKIE, token, SIGNED_IN_S, secure=is_secure, httponly=True, samesite="lax")
    return response
