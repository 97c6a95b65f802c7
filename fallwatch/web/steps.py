"""The wizard's list of steps, what its pages share, and its last step: the test."""

import time
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form
from fastapi.responses import JSONResponse, Response

from edge.appliance.glance import Word
from edge.errors import FallwatchError
from edge.events import Action, Command
from fallwatch.setup.wizard import Step
from fallwatch.web.site import Visit, Visiting, go_to

router = APIRouter(prefix="/setup")
TITLES = {
    Step.CAMERAS: "Cameras",
    Step.ROOM: "Empty room",
    Step.WALK: "Walk around",
    Step.ZONES: "Zones",
    Step.OUTPUTS: "Outputs",
    Step.CONTACTS: "Contacts",
    Step.TEST: "Test",
}
# Of the path, for the page to draw.
MAX_DOTS = 400


def step_page(visit: Visit, step: Step, template: str = "", **values: Any) -> Response:
    wizard, job, name = visit.wizard, visit.wizard.job, template or step
    return visit.page(
        f"{name}.html",
        title=TITLES[step],
        number=wizard.steps.index(step) + 1 if step in wizard.steps else None,
        count=len(wizard.steps),
        is_done=step in wizard.progress.done,
        job=job if job and job.name == name else None,
        is_viewing=visit.hub.viewing.is_open_to(visit.by, time.monotonic()),
        **values,
    )


def onward(visit: Visit) -> Response:
    """To the first step that is not done. With none left, the pictures go off."""
    if step := visit.wizard.next_step:
        return go_to(f"/setup/{step}")
    visit.hub.errands.run(visit.hub.viewing.end)
    visit.wizard.studio.end()
    return go_to("/")


@router.get("")
def overview(visit: Visiting) -> Response:
    wizard = visit.wizard
    steps = [(step, TITLES[step], step in wizard.progress.done) for step in wizard.steps]
    return visit.page("setup.html", steps=steps, next_step=wizard.next_step, has_draft=wizard.progress.draft)


@router.post("/next")
def go_on(visit: Visiting) -> Response:
    return onward(visit)


@router.get("/job")
def job_status(visit: Visiting) -> Response:
    wizard, job, dots = visit.wizard, visit.wizard.job, []
    if job and job.is_running and job.name == Step.WALK:
        with wizard.studio.watcher(wizard.known) as watcher:
            path_m = watcher.walk.path_m(MAX_DOTS)
        dots = (path_m * (100, -100)).astype(int).tolist()
    return JSONResponse(
        job and {"running": job.is_running, "text": job.text, "share": job.share, "dots": dots}
    )


@router.post("/job")
def steer_job(visit: Visiting, how: Annotated[Literal["hurry", "cancel"], Form()]) -> Response:
    if not (job := visit.wizard.job):
        return go_to("/setup")
    if how == "hurry":
        job.is_hurried = True
    else:
        job.cancel()
    return go_to(f"/setup/{job.name}")


@router.get("/test")
def test_page(visit: Visiting) -> Response:
    return step_page(visit, Step.TEST, is_on=visit.hub.glance.is_test)


@router.post("/test")
def test(
    visit: Visiting, how: Annotated[Literal["lie", "now", "heard", "unheard", "stop"], Form()]
) -> Response:
    hub, glance = visit.hub, visit.hub.glance
    is_raised = glance.word is Word.ALARM
    if is_raised and not glance.is_test:
        raise FallwatchError("This alarm is not a test. See to it on the first page.")
    if how == "heard" and not is_raised:
        raise FallwatchError("The alarm has not gone off yet.")
    ending = [Action.RESOLVE if is_raised else Action.RESUME]
    actions = {"lie": [Action.TEST], "now": [Action.TEST, Action.HELP]}.get(how, ending)

    def send() -> None:
        if Action.TEST in actions:
            hub.check_is_calm()
        for action in actions:
            hub.obey(Command(action, by=visit.by))

    hub.errands.run(send)
    if how == "heard":
        visit.wizard.note({Step.TEST})
        return onward(visit)
    return go_to("/setup/outputs" if how == "unheard" else "/setup/test")
