"""One hub, from flashing on. Each test goes on from where the last left it."""

import json
import os
import random
import re
import subprocess
import threading
import time
from contextlib import suppress
from hashlib import pbkdf2_hmac
from pathlib import Path

import httpx2
import pytest

from edge.storage.folder import StateFolder
from tests.image.machine import BUILD, CAMERA_URL, eventually
from tests.system.cameras import PASSWORD as CAMERA_PASSWORD
from tests.system.cameras import USERNAME

SCRIPTS = Path(__file__).parents[2] / "systemd/image"
LOGIN = {"name": "Carer", "password": "correct horse"}
WIFI_NAME, WIFI_PASSWORD = 'Zoë "&" Co #1', "a=b#c\\ \"d'"


def post(machine, path, **form):
    answer = machine.page.post(path, data=form)
    assert not answer.is_error, answer.text


def word(machine):
    return machine.page.get("/status").json()["word"]


def backup(machine):
    return machine.page.get("/settings/backup").json()


def slot(machine):
    return re.search(r"rauc.slot=(\w)", machine.shell("cat /proc/cmdline"))[1]


def send_update(machine, path):
    with path.open("rb") as file:
        machine.page.post("/settings/update", content=file).raise_for_status()


def wait_for_news(machine, words):
    eventually(lambda: words in machine.page.get("/settings/update/news").text)


def test_the_first_start_needs_no_keyboard(machine, figures):
    text = machine.read_text_file("fallwatch.txt").decode("utf-8-sig")
    told = {"ssh key": (machine.folder / "key.pub").read_text().strip(), "wifi name": WIFI_NAME}
    for key, value in (told | {"wifi password": WIFI_PASSWORD, "wifi country": "gb"}).items():
        text = text.replace(f"{key} =", f"{key.title()} = {value} ")
    machine.write_text_file("fallwatch.txt", text.encode("utf-16"))
    began_s = time.monotonic()
    machine.switch_on()
    eventually(lambda: "Claim this hub" in machine.page.get("/claim").text)
    figures["First start to the page"] = f"{time.monotonic() - began_s:.0f} s"
    size_mb = (BUILD / "fallwatch.img.gz").stat().st_size / 1e6
    figures["Image"] = f"{size_mb:.0f} MB"
    assert size_mb < 1000

    assert "not private" in httpx2.get(f"http://127.0.0.1:{machine.ports[80]}/status", trust_env=False).text
    address, code = eventually(machine.qr_code).split("#code=")
    host = re.search(r"fallwatch-\w+\.local", machine.read_text_file("status.txt").decode())[0]
    screen = machine.shell("cat /dev/vcs1")
    assert address == "http://10.0.2.15/" and host in screen and f"Claim code: {code}" in screen
    assert code not in machine.shell("journalctl")
    post(machine, "/claim", code=code, **LOGIN)

    asking = (
        f"import zeroconf as z; r = z.AddressResolver('{host}.'); r.request(z.Zeroconf(['10.0.2.15']), 30000)"
    )
    assert "10.0.2.15" in machine.shell(
        f'/opt/fallwatch/.venv/bin/python -c "{asking}; print(r.parsed_addresses())"'
    )


def test_the_system_is_read_only_watched_and_names_no_server(machine):
    assert machine.shell("findmnt -no FSTYPE /") == "squashfs"
    assert int(machine.shell("df -BG --output=size /data | tr -dc 0-9")) >= 5
    assert machine.shell("cat /sys/class/watchdog/watchdog0/state") == "active"
    assert "Secure boot enabled" in machine.shell("journalctl -k")
    assert "it is claimed" in machine.shell("fallwatch claim")
    assert machine.shell("systemctl --failed --no-legend") == ""
    assert machine.shell("diff -rq -x .rum /var/cache/fallwatch /usr/lib/fallwatch/kernels") == ""
    assert "ntp.org" not in machine.shell("timedatectl show-timesync --all")
    assert "DNS Server" not in machine.shell("resolvectl")
    assert machine.shell("cut -d: -f2 /etc/shadow | tr -d '!*\\n'") == ""
    assert "system.journal" in machine.shell("ls /data/logs")


def test_it_joins_the_wifi_that_its_text_file_names(machine):
    """The kernel simulates two radios, and the second plays the router."""
    router = (
        f"network={{\nmode=2\nfrequency=2412\nproto=RSN\nkey_mgmt=WPA-PSK\nssid={WIFI_NAME.encode().hex()}\n"
    )
    router += f"psk={pbkdf2_hmac('sha1', WIFI_PASSWORD.encode(), WIFI_NAME.encode(), 4096, 32).hex()}\n}}"
    machine.shell(f"python3 -c \"open('/run/router', 'wb').write(bytes.fromhex('{router.encode().hex()}'))\"")
    machine.shell("modprobe mac80211_hwsim radios=2 && sleep 3 && wpa_supplicant -B -i wlan1 -c /run/router")
    eventually(lambda: machine.shell("cat /sys/class/net/wlan0/operstate") == "up", 120)


def test_the_wizard_sets_it_up_and_a_simulated_fall_closes_the_relay(machine, stage, relay, figures):
    assert "without the library for a Kinect v2, and" in machine.page.get("/setup/cameras").text
    post(machine, "/setup/cameras/depth", camera="none")
    post(machine, "/setup/cameras/network", address=CAMERA_URL, username=USERNAME, password=CAMERA_PASSWORD)
    port = re.search(r'value="(/dev/serial/by-id/[^"]+)"', machine.page.get("/setup/outputs").text)[1]
    post(machine, "/setup/outputs/add", role="nurse_call", port=port)
    post(machine, "/settings", room="Room 0", seconds=[15, 5, 5, 30, 600, 900, 7200])
    placed = backup(machine) | {"calibration": StateFolder(stage.film).read_calibration().model_dump()}
    assert machine.page.post("/settings/restore", files={"file": json.dumps(placed).encode()}).is_redirect
    eventually(lambda: word(machine) == "nobody", 120)
    assert not relay.closed and machine.loudness() < 0.5
    time.sleep(5)  # for the background
    stage.cue_the_fall()
    eventually(lambda: relay.closed == {1} and word(machine) == "alarm" and machine.loudness() > 0.5, 120)
    figures["Memory in use"] = machine.shell("free -m | awk '/^Mem/ {print $3}'") + " MB"


def test_no_update_starts_during_an_alarm(machine):
    assert "during checking or an alarm" in machine.page.post("/settings/update", content=b"x").text


def test_after_a_power_cut_the_alarm_sounds_again(machine, stage, relay, figures):
    before = backup(machine)
    time.sleep(random.uniform(0, 3))
    machine.pull_the_plug()
    relay.closed, began_s = set(), time.monotonic()
    machine.switch_on()
    eventually(lambda: relay.closed == {1})
    figures["Start to a latched alarm's relay"] = f"{time.monotonic() - began_s:.0f} s"
    eventually(lambda: word(machine) == "alarm" and machine.loudness() > 0.5)
    figures["Later start to the page"] = f"{time.monotonic() - began_s:.0f} s"
    assert backup(machine) == before
    (stage.folder / "cue").unlink()  # they get up, and the room is empty again
    post(machine, "/act", action="resolve")
    eventually(lambda: not relay.closed)


@pytest.mark.parametrize("seed", range(2))
def test_power_cuts_while_saving_and_while_starting_leave_the_settings_whole(machine, seed):
    chance, before, saved = random.Random(seed), backup(machine), []

    def keep_saving():
        with suppress(httpx2.HTTPError):
            while True:
                post(machine, "/settings", room=f"Room {len(saved) + 1}", seconds=15)
                saved.append(None)

    (saver := threading.Thread(target=keep_saving)).start()
    eventually(lambda: saved)
    time.sleep(chance.uniform(0, 3))
    machine.pull_the_plug()
    saver.join()
    machine.switch_on()
    time.sleep(chance.uniform(10, 45))
    machine.pull_the_plug()
    machine.switch_on()
    after = eventually(lambda: backup(machine))
    assert after["settings"].pop("room") in (f"Room {len(saved)}", f"Room {len(saved) + 1}")
    del before["settings"]["room"]
    assert after == before
    assert "damaged" not in machine.shell("ls /data/fallwatch")
    eventually(lambda: word(machine) in ("nobody", "watching"), 120)


def test_a_hung_loop_is_restarted_by_the_watchdog(machine):
    machine.shell("systemctl kill --kill-whom=main --signal=STOP fallwatch")
    eventually(lambda: "Watchdog timeout" in machine.shell("journalctl -b -u fallwatch"))
    eventually(lambda: word(machine) in ("nobody", "watching"))


@pytest.mark.parametrize(
    ("fault", "words"), [("stranger", "not signed with"), ("unsigned", "unsigned"), ("cut off", "cut short")]
)
def test_a_bad_update_is_refused(machine, tmp_path, fault, words):
    bundle, system = tmp_path / "update.raucb", tmp_path / "system"
    system.write_bytes(random.randbytes(200_000))
    if fault == "stranger":
        subprocess.run([SCRIPTS / "keys.sh", tmp_path], check=True)
        subprocess.run([SCRIPTS / "bundle.sh", system, "2", tmp_path, bundle], check=True)
    elif fault == "unsigned":
        subprocess.run(["mksquashfs", system, bundle, "-quiet"], check=True)
    else:
        with (BUILD / "fallwatch.raucb").open("rb") as whole:
            bundle.write_bytes(whole.read(20_000_000))
    machine.shell("rm -f /data/system/update.txt")
    send_update(machine, bundle)
    wait_for_news(machine, "refused")
    assert words in machine.page.get("/settings/update/news").text
    assert machine.shell("head -c 4 /dev/disk/by-partlabel/fallwatch-B") != "hsqs"


def test_a_good_update_is_taken_and_kept(machine, figures):
    before, began_s = backup(machine), time.monotonic()
    send_update(machine, BUILD / "fallwatch.raucb")
    wait_for_news(machine, "is updated")
    figures["An update, from sending to kept"] = f"{time.monotonic() - began_s:.0f} s"
    assert slot(machine) == "B" and backup(machine) == before
    assert "someone is still down" in machine.page.get("/history.csv").text


def test_a_broken_update_is_left_and_what_it_rewrote_is_put_back(machine, tmp_path):
    """Its hub marks the latch as a newer release's, and dies."""
    before, system, bundle = backup(machine), tmp_path / "system", tmp_path / "update.raucb"
    subprocess.run(["cp", "-al", BUILD / "root", tree := BUILD / "broken"], check=True)
    try:
        (tree / "etc/systemd/system/fallwatch.service.d/broken.conf").write_text(
            "[Service]\nExecStart=\nExecStart=/bin/sed -i /version/s/1/99/ /data/fallwatch/latch.json\n"
        )
        subprocess.run(
            ["mksquashfs", tree, system, "-quiet", "-no-progress", "-Xcompression-level", "1"], check=True
        )
    finally:
        subprocess.run(["rm", "-rf", tree], check=True)
    subprocess.run([SCRIPTS / "bundle.sh", system, "2", BUILD / "keys", bundle], check=True)
    send_update(machine, bundle)
    system.unlink(), bundle.unlink()
    wait_for_news(machine, "gone back")
    assert slot(machine) == "B" and backup(machine) == before
    assert '"version": 99' in machine.shell("cat /data/after-update-*/latch.json")
    eventually(lambda: word(machine) in ("nobody", "watching"), 120)


def test_with_no_screen_its_text_file_gives_the_name_and_a_new_claim_code_and_ssh_is_off(machine):
    before = backup(machine)
    machine.pull_the_plug()
    machine.write_text_file(
        "Fallwatch.txt.txt", "Hub Name: Mum\rclaim_code = \u201csunny 2027\u201d\rwifi = x".encode()
    )
    machine.switch_on()
    eventually(lambda: machine.page.get("/status").status_code == 401)
    post(machine, "/claim", code="SUNNY2027", **LOGIN)
    assert "fallwatch-mum.local" in machine.page.get("/settings").text and backup(machine) == before
    assert b"line 3: there is no such setting" in machine.read_text_file("status.txt")
    with pytest.raises(subprocess.CalledProcessError):
        machine.shell("true")


def test_the_service_that_the_image_installed_can_be_removed():
    subprocess.run(["cp", "-al", BUILD / "root", tree := BUILD / "removed"], check=True)
    try:
        units = ("fallwatch.service", "multi-user.target.wants/fallwatch.service")
        installed = ["opt/fallwatch", "usr/local/bin/fallwatch", "etc/udev/rules.d/99-fallwatch.rules"]
        installed += [f"etc/systemd/system/{unit}" for unit in units]
        assert all(os.path.lexists(tree / path) for path in installed)
        (tree / "service.sh").write_bytes((SCRIPTS.parent / "service.sh").read_bytes())
        subprocess.run(["chroot", tree, "sh", "/service.sh", "remove"], check=True)
        assert not any(os.path.lexists(tree / path) for path in installed)
    finally:
        subprocess.run(["rm", "-rf", tree], check=True)
