"""The real `fallwatch run`, and its contacts on real servers."""

import json
import re
import time
from datetime import datetime

import cv2
import numpy as np
import pytest

from edge.appliance.control import Request, ask
from edge.events import Action
from fallwatch.setup.addresses import for_mail, for_ntfy
from tests.devices import wait_for
from tests.inbox import Inbox
from tests.system.cameras import free_port
from tests.system.phone import a_phone
from tests.system.servers import PASSWORD, USERNAME
from tests.system.stage import CHECKING_S

ROOM = 'Zoë\'s "den" 1/2 #+\r\nBcc: x@example.org'
ON_ONE_LINE = " ".join(ROOM.split())


def by_mail(mail):
    address = for_mail("carer@example.org", "hub@example.org", "127.0.0.1", mail.port, USERNAME, PASSWORD)
    return {"name": "mail", "address": address}


def read_qr_code(png):
    return cv2.QRCodeDetector().detectAndDecode(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR))[
        0
    ]


def tell(hub, action):
    ask(hub.state.path, Request(action=action))


def test_a_fall_reaches_the_first_contact_then_the_next_and_is_answered_and_resolved(
    hub, stage, board, ntfy, mail, broker
):
    hub.configure(
        stage.kinect | mail.trust,
        room=ROOM,
        depth={},
        timing={"checking_s": CHECKING_S, "next_contact_s": 6},
        contact=[by_mail(mail), ntfy.contact("second"), ntfy.contact("third")],
        mqtt=broker.settings,
    ).start()
    hub.wait_for_frames("depth", 40)
    with broker.watched() as client:
        stage.cue_the_fall()
        (first,) = wait_for(lambda: mail.mails)
        assert (first["Subject"], first["X-Priority"], first["Bcc"]) == (f"ALARM: {ON_ONE_LINE}", "1", None)
        assert re.match(
            r"Someone has been on the floor for \d+ seconds, since \d\d:\d\d", first.get_content()
        )
        assert not ntfy.titles("second")
        (second,) = wait_for(lambda: ntfy.messages(ntfy.topic("second")))
        assert (second["title"], second["priority"], second.get("icon")) == (f"ALARM: {ON_ONE_LINE}", 5, None)
        ntfy.press(second)
        wait_for(lambda: len(mail.mails) == 2)
        (state,) = [json.loads(text) for topic, text in client.last.items() if topic.endswith("/state")]
        assert (state["room"], state["alarm"]) == (ROOM, True)
    ntfy.press(second)
    time.sleep(7)
    assert board.closed == {1}
    tell(hub, Action.RESOLVE)
    story = [f"{news}: {ON_ONE_LINE}" for news in ("ALARM", "second is coming", "Resolved")]
    wait_for(lambda: mail.titles() == ntfy.titles("second") == story)
    assert not ntfy.titles("third")
    assert hub.story() == ["fall", "checking", "alarm", "acknowledged", "resolved"]
    raised = next(when for when, event, _ in hub.journal() if event == "alarm")
    print(f"The mail took {mail.arrived_s[0] - datetime.fromisoformat(raised).timestamp():.3f} s.")
    said = hub.run("doctor").stdout + json.dumps(hub.journal())
    hub.end()
    assert "Secret" not in hub.log + said


@pytest.mark.parametrize("how", ["down", "hanging", "busy"])
@pytest.mark.parametrize("failing", ["ntfy", "mail"])
def test_no_alarm_is_lost_to_a_failing_server_and_a_kill(hub, board, ntfy, mail, failing, how):
    bad, good, contacts = ntfy, mail, [ntfy.contact("phone"), by_mail(mail)]
    if failing == "mail":
        bad, good, contacts = mail, ntfy, contacts[::-1]
    hub.configure(mail.trust, contact=contacts).start()
    with bad.failing(how):
        tell(hub, Action.HELP)
        wait_for(lambda: board.closed and good.titles("phone") == ["ALARM: Home"])
        wait_for(lambda: len(json.loads(hub.state.outbox.read_text())["letters"]) == 1)
        hub.end("kill")
    hub.start()
    wait_for(lambda: bad.titles("phone") == ["ALARM: Home"])
    ntfy.press(ntfy.messages(ntfy.topic("phone"))[0])
    wait_for(lambda: mail.titles() == ["ALARM: Home", "phone is coming: Home"])
    assert "Secret" not in hub.log


def test_an_answer_given_while_the_hub_was_off_is_heard_on_a_server_that_wants_a_login(hub, ntfy):
    address = for_ntfy(f"http://127.0.0.1:{ntfy.port}", token := ntfy.lock())
    hub.configure(contact=[{"name": "phone", "address": address}]).start()
    tell(hub, Action.HELP)
    (message,) = wait_for(lambda: ntfy.messages(re.search(r"fallwatch-\w+", address)[0]), 30)
    assert token not in json.dumps(message)
    hub.end("kill")
    ntfy.press(message)
    hub.start()
    wait_for(lambda: "acknowledged" in hub.story())


def test_the_wizard_adds_contacts_tests_them_and_has_the_plug_pulled(hub, ntfy, mail, broker):
    port, heartbeat = free_port(), Inbox()
    hub.configure(mail.trust, page={"address": "127.0.0.1", "http_port": 0, "https_port": port}).start()
    code = wait_for(lambda: re.search(r"claim code +(\S+-\S+)", hub.run("claim").stdout))[1]
    with a_phone() as phone:
        page, contacts = phone.page, f"https://127.0.0.1:{port}/setup/contacts"
        page.goto(f"https://127.0.0.1:{port}/")
        phone.fill(Claim_code=code, Your_name="Owner", Choose_a_password="correct horse")
        phone.press("Claim")
        phone.sees("ten minutes")
        page.goto(contacts)
        phone.fill(Their_name="Upstairs <i>flat</i>", ntfy_server=f"http://127.0.0.1:{free_port()}")
        phone.press("Add by ntfy")
        phone.sees("Nothing was saved: the server cannot be reached")
        phone.fill(ntfy_server=f"http://127.0.0.1:{ntfy.port}")
        phone.press("Add by ntfy")
        phone.sees("mute and lock their phone")
        phone.inspect("subscribe")
        link = read_qr_code(page.locator(".qr").screenshot())
        topic = re.fullmatch(rf"ntfy://127.0.0.1:{ntfy.port}/(fallwatch-[0-9a-f]{{32}})\?secure=false", link)[
            1
        ]
        phone.press("Send the test")
        phone.sees("have them press")
        assert topic not in page.content()
        (test,) = wait_for(lambda: ntfy.messages(topic)[1:])
        assert test["priority"] == 5
        ntfy.press(test)
        phone.sees("They have answered the test")
        phone.press("Back to the contacts")

        page.get_by_text("Add someone by mail").tap()
        phone.fill(Their_name="Office", Their_address="a@example.org", The_address_to_send="b@example.org")
        phone.fill(Its_mail_server="127.0.0.1", Port=str(mail.port), Its_password="wrong")
        phone.press("Add by mail")
        phone.sees("Nothing was saved")
        phone.fill(Its_password=PASSWORD)
        phone.press("Add by mail")
        phone.press("Send the test")
        phone.press("Yes, they heard it")
        phone.sees("They have answered the test")
        phone.press("Back to the contacts")

        phone.fill(The_address_that_it_gave=f"http://{heartbeat.host}/Secret")
        phone.press("Start the heartbeat")
        phone.sees("Now pull the hub's plug")
        phone.press("Next")
        phone.sees("has not been tried yet")
        hub.end("kill")
        hub.start()
        wait_for(lambda: hub.status.addresses)
        page.goto(contacts)
        phone.press("I pulled the plug")
        phone.sees("you were told when it stopped")
        page.get_by_text("Choose the quiet notices").tap()
        phone.inspect("contacts")
        assert "Upstairs <i>flat</i>" in page.inner_text("main") and "Secret" not in page.content()
        phone.press("Next")
        phone.sees("step 1 of")

        page.goto(f"https://127.0.0.1:{port}/settings/monitoring")
        phone.fill(name_or_address="127.0.0.1", Port=str(broker.port), User_name=USERNAME, Password="wrong")
        phone.press("Connect")
        phone.sees("certificate cannot be trusted")
        page.get_by_label("Its certificate").set_input_files(broker.settings["ca_file"])
        phone.press("Connect")
        phone.sees("check the username and password")
        phone.fill(Password=PASSWORD)
        phone.press("Connect")
        phone.sees("It is on")
        phone.inspect("monitoring")
    with broker.watched() as client:
        wait_for(lambda: "online" in client.last.values())
    heartbeat.close()
    assert [path for path, _ in heartbeat.requests] == ["/Secret"], "a hub with no camera is not watching"
