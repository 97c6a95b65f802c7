"""Network cameras on 127.0.0.1: RTSP through mediamtx, and MJPEG over HTTP."""

import base64
import hashlib
import signal
import socket
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import av
import cv2

from tests.devices import wait_for
from tests.system.stand_in.cue import FPS, next_tick

MEDIAMTX = Path(__file__).parents[2] / ".tools/bin/mediamtx"
USERNAME, PASSWORD = "carer", "p@ss:w/rd#1%20 +é?"
# mediamtx accepts no password that has a colon in it.
RTSP_PASSWORD = PASSWORD.replace(":", "")
CODECS = {
    "h264": ("libx264", {"preset": "ultrafast", "tune": "zerolatency", "crf": "20", "g": "5"}),
    "h265": (
        "libx265",
        {"preset": "ultrafast", "tune": "zerolatency", "x265-params": "keyint=5:log-level=none"},
    ),
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class RtspCamera:
    password = RTSP_PASSWORD

    def __init__(self, stage):
        self._stage, self._port = stage, free_port()
        self.url = f"rtsp://127.0.0.1:{self._port}/stream2"
        digest = base64.b64encode(hashlib.sha256(RTSP_PASSWORD.encode()).digest()).decode()
        self._config = stage.folder / "mediamtx.yml"
        self._config.write_text(
            f"logLevel: error\nrtspAddress: 127.0.0.1:{self._port}\nrtspTransports: [tcp]\n"
            "rtmp: no\nhls: no\nwebrtc: no\nsrt: no\npaths:\n  stream2:\n"
            "authInternalUsers:\n- user: any\n  permissions: [{action: publish}]\n"
            f"- user: {USERNAME}\n  pass: sha256:{digest}\n  permissions: [{{action: read}}]\n"
        )
        self._server = None

    def switch_on(self, size=(640, 480), codec="h264"):
        self._server = subprocess.Popen(
            [MEDIAMTX, self._config], stdout=subprocess.DEVNULL, cwd=self._stage.folder
        )
        wait_for(lambda: is_listening(self._port))
        self._off, publishing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._publish, args=(size, codec, publishing), daemon=True)
        self._thread.start()
        wait_for(publishing.is_set)

    def freeze(self):
        self._server.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._server.send_signal(signal.SIGCONT)

    def kill(self):
        if self._server:
            self._off.set()
            self._server.kill()
            self._server.wait()
            self._thread.join()
            self._server = None

    def _publish(self, size, codec, publishing):
        name, options = CODECS[codec]
        while not self._off.is_set():
            with (
                suppress(av.FFmpegError),
                av.open(self.url, "w", format="rtsp", options={"rtsp_transport": "tcp"}) as out,
            ):
                stream = out.add_stream(name, FPS, options=options)
                stream.cctx.width, stream.cctx.height, stream.cctx.thread_count = *size, 1
                first = next_tick()
                while not self._off.is_set():
                    tick = next_tick()
                    frame = av.VideoFrame.from_ndarray(
                        cv2.resize(self._stage.colour_now(), size), format="bgr24"
                    )
                    frame.pts = tick - first
                    out.mux(stream.encode(frame))
                    publishing.set()


class HttpCamera(ThreadingHTTPServer):
    """`mode` is what it sends: mjpeg, garbage, a page, or a redirection or playlist to `elsewhere`."""

    password = PASSWORD

    def __init__(self, stage):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.stage, self.mode, self.elsewhere, self.requests = stage, "mjpeg", "", 0
        self.url = f"http://127.0.0.1:{self.server_port}/video"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def kill(self):
        self.mode = "off"
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _begin(self, status, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def do_GET(self):
        camera, login = self.server, base64.b64encode(f"{USERNAME}:{PASSWORD}".encode()).decode()
        camera.requests += 1
        with suppress(ConnectionError):
            if self.headers["Authorization"] != f"Basic {login}":
                self._begin(401, WWW_Authenticate='Basic realm="camera"', Content_Length="0")
            elif camera.mode == "redirection":
                self._begin(302, Location=camera.elsewhere, Content_Length="0")
            elif camera.mode == "playlist":
                self._begin(200, Content_Type="application/vnd.apple.mpegurl")
                self.wfile.write(
                    f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{camera.elsewhere}.ts\n".encode()
                )
            elif camera.mode == "page":
                self._begin(200, Content_Type="text/html")
                self.wfile.write(b"<html>Please log in</html>")
            else:
                self._begin(200, Content_Type="multipart/x-mixed-replace;boundary=frame")
                self._stream(camera.mode)

    def _stream(self, mode):
        while self.server.mode == mode:
            tick = next_tick()
            jpeg = cv2.imencode(".jpg", self.server.stage.colour_now())[1].tobytes()
            data = jpeg if mode == "mjpeg" else hashlib.shake_128(str(tick).encode()).digest(20_000)
            self.wfile.write(
                b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(data), data)
            )
