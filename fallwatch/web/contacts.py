"""The wizard's contacts: adding each, having them answer a test, and choosing their notices."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import segno
from fastapi import APIRouter, Form
from fastapi.responses import JSONResponse, Response
from markupsafe import Markup

from edge.errors import FallwatchError
from edge.messaging.outbox import Kind
from edge.settings_file import as_table
from edge.settings_messaging import Contact
from fallwatch.setup import addresses
from fallwatch.setup.steward import nothing_saved_unless
from fallwatch.setup.wizard import Step
from fallwatch.web.site import Ticked, Typed, Visit, Visiting, go_to
from fallwatch.web.steps import onward, step_page

router = APIRouter(prefix="/setup/contacts")
# Long enough for the messenger to have taken it up.
SETTLE_S = 0.2


@dataclass(frozen=True)
class Row:
    key: str
    name: str
    service: str
    has_button: bool
    notices: bool
    is_proven: bool
    is_tested: bool
    failure: str | None


def _rows(visit: Visit) -> list[Row]:
    papers, failures = visit.site.reach.messenger.papers, visit.site.reach.messenger.failures
    return [
        Row(
            key=each.key,
            name=each.name,
            service="mail"
            if each.service.startswith("mailto")
            else "ntfy"
            if each.has_button
            else each.service,
            has_button=each.has_button,
            notices=each.notices,
            is_proven=each.key in papers.proven,
            is_tested=each.key in papers.tests,
            failure=failures.get(each.key),
        )
        for each in visit.hub.settings.contact
    ]


def _find(visit: Visit, key: str) -> Contact:
    for contact in visit.hub.settings.contact:
        if contact.key == key:
            return contact
    raise FallwatchError("That contact has been removed meanwhile.")


@router.get("")
def contacts_page(visit: Visiting) -> Response:
    settings = visit.hub.settings
    return step_page(
        visit,
        Step.CONTACTS,
        rows=_rows(visit),
        notices=settings.notices,
        minutes=f"{settings.timing.next_contact_s / 60:g}",
        time_zone=settings.time_zone,
        heartbeat=settings.heartbeat,
        heartbeat_failure=visit.site.reach.heartbeat.failure,
        has_pulled_plug=visit.wizard.progress.has_pulled_plug,
    )


@router.post("")
def finish_contacts(visit: Visiting, skip: Ticked = False) -> Response:
    if not skip:
        for row in (row for row in _rows(visit) if not row.is_proven):
            raise FallwatchError(f"{row.name} has not answered a test yet.")
        if visit.hub.settings.heartbeat and not visit.wizard.progress.has_pulled_plug:
            raise FallwatchError("The heartbeat has not been tried yet.")
    visit.wizard.note({Step.CONTACTS})
    return onward(visit)


@router.post("/ntfy")
def add_ntfy(visit: Visiting, name: Typed, server: Typed, token: Typed = "", zone: Typed = "") -> Response:
    return _add(visit, name, addresses.for_ntfy(server, token), zone)


@router.post("/mail")
def add_mail(
    visit: Visiting,
    name: Typed,
    to: Typed,
    sender: Typed,
    server: Typed,
    port: Annotated[int, Form(ge=1, le=65_535)],
    username: Typed = "",
    password: Typed = "",
    zone: Typed = "",
) -> Response:
    return _add(visit, name, addresses.for_mail(to, sender, server, port, username, password), zone)


@router.post("/other")
def add_other(visit: Visiting, name: Typed, address: Typed, zone: Typed = "") -> Response:
    return _add(visit, name, address, zone)


def _add(visit: Visit, name: str, address: str, zone: str) -> Response:
    """Only a message that arrives shows that an address is right, so one is sent before anything is saved."""
    from edge.messaging import services

    hub, steward = visit.hub, visit.site.steward

    def changes() -> dict[str, Any]:
        tables = [*map(as_table, hub.settings.contact), {"name": name, "address": address}]
        return {"contact": tables} | ({"time_zone": zone} if zone and not hub.settings.time_zone else {})

    contact = steward.revise(changes()).settings.contact[-1]
    hub.errands.run(hub.check_is_calm)
    with nothing_saved_unless():
        services.check(contact)
        body = "If someone there falls and stays down, you will be told here."
        services.send(contact, Kind.NOTICE, f"You are a contact for {hub.settings.room}", body)
    with steward.lock:
        steward.change(changes(), "the contacts", visit.by)
    return go_to(f"/setup/contacts/test?key={contact.key}")


@router.post("/change")
def change(
    visit: Visiting, key: Typed, how: Annotated[Literal["earlier", "notices", "remove"], Form()]
) -> Response:
    with visit.site.steward.lock:
        contact, contacts = _find(visit, key), list(visit.hub.settings.contact)
        place = contacts.index(contact)
        del contacts[place]
        if how == "earlier":
            contacts.insert(max(0, place - 1), contact)
        elif how == "notices":
            contacts.insert(place, contact.model_copy(update={"notices": not contact.notices}))
        visit.site.steward.change({"contact": list(map(as_table, contacts))}, "the contacts", visit.by)
    return go_to("/setup/contacts")


@router.get("/test")
def test_page(visit: Visiting, key: str) -> Response:
    contact = _find(visit, key)
    row = next(row for row in _rows(visit) if row.key == key)
    is_subscribing = contact.has_button and not (row.is_proven or row.is_tested)
    return step_page(
        visit,
        Step.CONTACTS,
        "contact",
        row=row,
        state=_state(visit),
        ntfy=is_subscribing and _subscription(contact),
    )


def _subscription(contact: Contact) -> dict[str, str]:
    """The one place where a secret is shown, and only until the test is sent."""
    from edge.messaging.services import ntfy_of

    ntfy = ntfy_of(contact)
    scheme, _, host = ntfy.server.partition("://")
    link = f"ntfy://{host}/{ntfy.topic}{'?secure=false' * (scheme == 'http')}"
    code = segno.make_qr(link).svg_inline(
        light="#fff", omitsize=True, svgclass="qr", title="The topic's QR code"
    )
    return {"server": ntfy.server, "topic": ntfy.topic, "link": link, "code": Markup(code)}


@router.get("/state")
def state(visit: Visiting) -> Response:
    return JSONResponse(_state(visit))


def _state(visit: Visit) -> list[tuple[bool, str | None]]:
    """A test's page loads again when this changes."""
    return [(row.is_proven, row.failure) for row in _rows(visit)]


@router.post("/test")
def test(visit: Visiting, key: Typed, how: Annotated[Literal["send", "heard", "again"], Form()]) -> Response:
    contact, messenger = _find(visit, key), visit.site.reach.messenger
    if how == "heard" and (contact.has_button or key not in messenger.papers.tests):
        raise FallwatchError("Send the test, and wait for their answer.")
    visit.hub.errands.run(visit.hub.check_is_calm)
    deeds: dict[str, Callable[[Contact], None]] = {
        "send": messenger.test,
        "heard": messenger.prove,
        "again": messenger.untest,
    }
    deeds[how](contact)
    if how == "again":
        visit.hub.errands.run(lambda: visit.hub.note_change("a contact's phone", visit.by))
    time.sleep(SETTLE_S)
    return go_to(f"/setup/contacts/test?key={key}")


@router.post("/notices")
def choose_notices(
    visit: Visiting,
    night_from: Typed,
    night_until: Typed,
    zone: Typed = "",
    recovery: Ticked = False,
    trouble: Ticked = False,
    away_minutes: Annotated[int | None, Form(ge=1, le=720)] = None,
    no_movement_by: Typed = "",
) -> Response:
    notices = {
        "recovery": recovery,
        "trouble": trouble,
        "night_from": night_from,
        "night_until": night_until,
        "away_at_night_s": away_minutes and 60 * away_minutes,
        "no_movement_by": no_movement_by,
    }
    given = {key: value for key, value in notices.items() if value not in (None, "")}
    visit.site.steward.change({"notices": given, "time_zone": zone or None}, "the notices", visit.by)
    return go_to("/setup/contacts")
