"""ntfy, Mosquitto, a mail server and Prometheus on 127.0.0.1, and ways for them to fail."""

import asyncio
import email.policy
import getpass
import json
import re
import shutil
import signal
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import requests
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from paho.mqtt.client import CallbackAPIVersion, Client

from tests.devices import wait_for
from tests.inbox import Inbox
from tests.system.cameras import free_port, is_listening

TOOLS = Path(__file__).parents[2] / ".tools/bin"
USERNAME, PASSWORD = "hub", "p@ss:w/rd#1%20+Secret"


def certificate(folder):
    """For 127.0.0.1, with its key beside it."""
    if not (path := folder / "server.crt").exists():
        subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
        files = ["-keyout", path.with_suffix(".key"), "-out", path]
        subprocess.run(
            ["openssl", "req", "-x509", "-nodes", "-newkey", "rsa:2048", *subject, *files],
            capture_output=True,
        )
    return path


class Program:
    def __init__(self, folder):
        self.folder, self.port, self._process = folder, free_port(), None

    def start(self):
        self._process = subprocess.Popen(self.command(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port))
        return self

    def close(self):
        self._process.kill()
        self._process.wait()

    @contextmanager
    def failing(self, how):
        """What a hanging program was sent is lost with it."""
        self._process.send_signal(signal.SIGSTOP) if how == "hanging" else self.close()
        busy = Inbox(self.port, 429) if how == "busy" else None
        try:
            yield
        finally:
            (busy or self).close()
            self.start()


class Ntfy(Program):
    more_config, headers = "", None

    def command(self):
        (config := self.folder / "ntfy.yml").write_text(
            f"listen-http: 127.0.0.1:{self.port}\ncache-file: {self.folder / 'ntfy.db'}\n"
            f"visitor-request-limit-burst: 100000\n{self.more_config}"
        )
        return [TOOLS / "ntfy", "serve", "--config", config]

    def lock(self):
        """As docs/messages.md has it. Returns the hub's token."""
        with self.failing("down"):
            self.more_config = f"auth-file: {self.folder / 'users.db'}\nauth-default-access: deny-all\n"
        environment = {"NTFY_CONFIG_FILE": str(self.folder / "ntfy.yml"), "NTFY_PASSWORD": "Secret"}
        for command in (
            "user add --role=admin hub",
            "access everyone fallwatch-reply-* write",
            "token add hub",
        ):
            said = subprocess.check_output(
                [TOOLS / "ntfy", *command.split()], env=environment, stderr=subprocess.STDOUT
            )
        token = re.search(r"tk_\w+", said.decode())[0]
        self.headers = {"Authorization": f"Bearer {token}"}
        return token

    def contact(self, name):
        return {"name": name, "address": f"ntfy://127.0.0.1:{self.port}/{self.topic(name)}"}

    def topic(self, name):
        return f"{name}-{'Secret' * 5}"

    def messages(self, topic):
        text = requests.get(
            f"http://127.0.0.1:{self.port}/{topic}/json?poll=1", headers=self.headers, timeout=30
        ).text
        return [json.loads(line) for line in text.split("\n") if line]

    def titles(self, name):
        return [each["title"] for each in self.messages(self.topic(name))]

    def press(self, message):
        """As the app does."""
        (action,) = message["actions"]
        assert action["url"].startswith(f"http://127.0.0.1:{self.port}/")
        requests.post(action["url"], action["body"], timeout=30).raise_for_status()


class Mosquitto(Program):
    allowed = "#"

    def command(self):
        crt, passwords = certificate(self.folder), self.folder / "passwords"
        (rules := self.folder / "rules").write_text(f"user {USERNAME}\ntopic readwrite {self.allowed}\n")
        passwords.unlink(missing_ok=True)
        subprocess.run(["mosquitto_passwd", "-b", "-c", passwords, USERNAME, PASSWORD], check=True)
        (config := self.folder / "mosquitto.conf").write_text(
            f"user {getpass.getuser()}\nlistener {self.port} 127.0.0.1\npassword_file {passwords}\n"
            f"acl_file {rules}\n"
            f"certfile {crt}\nkeyfile {crt.with_suffix('.key')}\n"
        )
        return [shutil.which("mosquitto") or "/usr/sbin/mosquitto", "-c", config]

    @property
    def settings(self):
        login = {"username": USERNAME, "password": PASSWORD}
        return {"host": "127.0.0.1", "port": self.port, "ca_file": str(certificate(self.folder))} | login

    @contextmanager
    def watched(self):
        """A client whose `last` has the latest on every topic."""
        client = Client(CallbackAPIVersion.VERSION2)
        client.last, client.said = {}, []

        def note(_, __, message):
            client.last = client.last | {message.topic: message.payload.decode()}
            client.said.append(message.topic)

        client.on_message = note
        client.username_pw_set(USERNAME, PASSWORD)
        client.tls_set(str(certificate(self.folder)))
        client.connect("127.0.0.1", self.port)
        client.subscribe("#")
        client.loop_start()
        try:
            yield client
        finally:
            client.disconnect()
            client.loop_stop()


class Prometheus(Program):
    def __init__(self, folder, target, token, hub_certificate, name):
        super().__init__(folder)
        job = {"job_name": "fallwatch", "scheme": "https", "static_configs": [{"targets": [target]}]}
        self._config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(Path(__file__).parents[2] / "docs/prometheus-rules.yml")],
            "scrape_configs": [
                job
                | {
                    "authorization": {"credentials": token},
                    "tls_config": {"ca_file": str(hub_certificate), "server_name": name},
                }
            ],
        }

    def command(self):
        (config := self.folder / "prometheus.yml").write_text(json.dumps(self._config))
        places = [
            f"--web.listen-address=127.0.0.1:{self.port}",
            f"--storage.tsdb.path={self.folder / 'tsdb'}",
        ]
        return [TOOLS / "prometheus", f"--config.file={config}", *places]

    def alerts(self):
        with suppress(ValueError):
            alerts = requests.get(f"http://127.0.0.1:{self.port}/api/v1/alerts", timeout=30).json()["data"][
                "alerts"
            ]
            return [each["annotations"]["summary"] for each in alerts if each["state"] == "firing"]
        return []


class Mail:
    """It wants STARTTLS and a password."""

    def __init__(self, folder):
        self.port, self.mails, self.arrived_s, self._is_busy = free_port(), [], [], False
        self._context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self._context.load_cert_chain(crt := certificate(folder), crt.with_suffix(".key"))
        self.trust = {"SSL_CERT_FILE": str(crt)}

    def start(self):
        def judge(_, __, ___, ____, login):
            return AuthResult(success=login.password.decode() == PASSWORD, handled=False)

        options = {"tls_context": self._context, "authenticator": judge, "auth_required": True}
        self._controller = Controller(self, "127.0.0.1", self.port, server_hostname="mail", **options)
        self._sessions, begin = [], self._controller.factory
        self._controller.factory = lambda: self._sessions.append(begin()) or self._sessions[-1]
        self._controller.start()
        return self

    async def handle_DATA(self, _, __, envelope):
        if self._is_busy:
            return "451 Too many messages"
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        self.arrived_s.append(time.time())
        return "250 OK"

    def titles(self, _name=None):
        return [str(mail["Subject"]) for mail in self.mails]

    def close(self):
        async def hang_up():  # the controller would leave them open
            self._controller.server.close()
            await asyncio.sleep(0.1)
            for session in self._sessions:
                for transport in filter(None, (session.transport, session._original_transport)):
                    transport.abort()
            await asyncio.sleep(0.1)

        asyncio.run_coroutine_threadsafe(hang_up(), self._controller.loop).result()
        self._controller.stop()

    @contextmanager
    def failing(self, how):
        self._is_busy = how == "busy"
        if not self._is_busy:
            self.close()
        deaf = socket.create_server(("127.0.0.1", self.port)) if how == "hanging" else None
        try:
            yield
        finally:
            if deaf:
                deaf.close()
            if not self._is_busy:
                self.start()
            self._is_busy = False
