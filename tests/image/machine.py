"""The disk image in an emulated PC with Secure Boot on. Its network reaches nothing but this test."""

import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import cv2
import httpx2
import numpy as np

from tests.devices import wait_for
from tests.system.cameras import free_port

BUILD = Path(__file__).parents[2] / "build/test-image"
FIRMWARE = Path("/usr/share/OVMF")
CAMERA_URL = "http://10.0.2.100/video"
PATIENCE_S = 900
RATE_HZ = 8000


def eventually(condition, patience_s=PATIENCE_S):
    """Asked gently, and the machine may be down meanwhile."""

    def holds():
        with suppress(httpx2.HTTPError, subprocess.SubprocessError, ValueError):
            if result := condition():
                return result
        return time.sleep(1)

    return wait_for(holds, patience_s)


class Machine:
    def __init__(self, folder, relay_port, camera_port):
        self.folder, self.disk, self._process = folder, folder / "disk.img", None
        self._relay_port, self._camera_port = relay_port, camera_port
        self.ports = {guest: free_port() for guest in (22, 80, 443)}
        flash = f"pigz -dc {BUILD}/fallwatch.img.gz | dd of={self.disk} bs=1M conv=sparse iflag=fullblock"
        subprocess.run(f"{flash} && truncate -s 8G {self.disk}", shell=True, check=True)
        shutil.copy(FIRMWARE / "OVMF_VARS_4M.ms.fd", folder / "variables.fd")
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key"], check=True)
        self.page = httpx2.Client(
            base_url=f"https://127.0.0.1:{self.ports[443]}", verify=False, timeout=60, trust_env=False
        )

    def read_text_file(self, name):
        return subprocess.check_output(["mtype", "-i", f"{self.disk}@@1M", f"::{name}"])

    def write_text_file(self, name, data):
        subprocess.run(["mcopy", "-o", "-i", f"{self.disk}@@1M", "-", f"::{name}"], input=data, check=True)

    def switch_on(self):
        forwards = [f"hostfwd=tcp:127.0.0.1:{host}-:{guest}" for guest, host in self.ports.items()]
        forwards.append(f"guestfwd=tcp:10.0.2.100:80-cmd:socat - TCP:127.0.0.1:{self._camera_port}")
        options = [
            ("-machine", "q35,smm=on"),
            ("-accel", "tcg,thread=multi"),
            ("-cpu", "Westmere"),  # the oldest that the image is for
            ("-smp", "2"),
            ("-m", "2G"),
            ("-display", "none"),
            ("-serial", f"file:{self.folder}/firmware.log"),
            ("-monitor", f"unix:{self.folder}/monitor,server,nowait"),
            ("-global", "driver=cfi.pflash01,property=secure,value=on"),
            ("-drive", f"if=pflash,format=raw,readonly=on,file={FIRMWARE}/OVMF_CODE_4M.secboot.fd"),
            ("-drive", f"if=pflash,format=raw,file={self.folder}/variables.fd"),
            ("-drive", f"if=virtio,format=raw,file={self.disk}"),
            ("-netdev", f"user,id=lan,restrict=on,{','.join(forwards)}"),
            ("-device", "virtio-net-pci,netdev=lan,romfile="),
            ("-device", "i6300esb"),
            ("-audiodev", f"wav,id=room,path={self.folder}/room.wav,out.frequency={RATE_HZ},out.channels=1"),
            ("-device", "intel-hda"),
            ("-device", "hda-output,audiodev=room"),
            ("-device", "qemu-xhci"),
            ("-chardev", f"serial,id=relay,path={self._relay_port}"),
            ("-device", "usb-serial,chardev=relay"),
        ]
        self._process = subprocess.Popen(
            ["qemu-system-x86_64", *(part for option in options for part in option)]
        )

    def pull_the_plug(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def loudness(self):
        """The peak of the speaker's last two seconds, from 0 to 1."""
        return np.abs(np.fromfile(self.folder / "room.wav", "<i2", offset=44)[-2 * RATE_HZ :] / 32768).max(
            initial=0
        )

    def qr_code(self):
        with socket.socket(socket.AF_UNIX) as monitor:
            monitor.connect(str(self.folder / "monitor"))
            monitor.sendall(f"screendump {self.folder}/screen.ppm\n".encode())
            time.sleep(1)
        return cv2.QRCodeDetector().detectAndDecode(cv2.imread(self.folder / "screen.ppm"))[0]

    def shell(self, command):
        options = [
            "BatchMode=yes",
            "StrictHostKeyChecking=accept-new",
            f"UserKnownHostsFile={self.folder}/hosts",
        ]
        ssh = [
            "ssh",
            "-qF",
            "none",
            "-i",
            self.folder / "key",
            "-p",
            str(self.ports[22]),
            *(f"-o{o}" for o in options),
        ]
        return subprocess.check_output([*ssh, "root@127.0.0.1", command], text=True, timeout=180).strip()
