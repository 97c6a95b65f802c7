"""A hundred reconnections leave no thread, process, descriptor or memory behind."""

import gc
import os
import resource
import threading
from pathlib import Path

import pytest

from edge.outputs.usb_relay import RelayBoard
from edge.sensors.colour_feed import ColourFeed
from edge.sensors.depth_feed import DepthFeed
from edge.settings import ColourSettings, DepthSettings
from tests.devices import wait_for
from tests.system.cameras import USERNAME
from tests.system.stage import children_of

# Less than a fifth of a frame for each reconnection.
MEMORY_SLACK_MB = 8


@pytest.fixture(autouse=True)
def no_back_off(monkeypatch):
    monkeypatch.setattr("edge.worker.FIRST_RETRY_S", 0.0)
    gc.disable()  # what only the collector frees is a leak until it runs
    yield
    gc.enable()


def holdings():
    counts = [len(list(Path("/proc/self", name).iterdir())) for name in ("task", "fd")]
    megabytes = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6
    return (*counts, len(children_of(os.getpid()))), megabytes


def check_no_leak(worker, reconnect):
    worker.start()
    try:
        for _ in range(10):
            reconnect()
        counts, megabytes = holdings()
        for _ in range(100):
            reconnect()
        wait_for(lambda: all(now <= then for now, then in zip(holdings()[0], counts, strict=True)), 10)
        assert holdings()[1] < megabytes + MEMORY_SLACK_MB
    finally:
        worker.stop()
        worker.join(10)


def counting(feed, monkeypatch):
    """Makes the feed open its camera again, and waits for a frame from the new connection."""
    served, frames = [], feed.frames

    def counted():
        connection = frames()
        try:
            yield next(connection)
            served.append(None)
            yield from connection
        finally:
            connection.close()

    def reconnect(spoil):
        before = wait_for(lambda: len(served))
        spoil()
        wait_for(lambda: len(served) > before)

    monkeypatch.setattr(feed, "frames", counted)
    return reconnect


def test_a_depth_driver_that_keeps_crashing(stage, monkeypatch):
    for name, value in stage.kinect.items():
        monkeypatch.setenv(name, value)
    feed = DepthFeed(DepthSettings(), threading.Event())
    reconnect = counting(feed, monkeypatch)
    check_no_leak(feed, lambda: reconnect(lambda: feed._child.kill()))


def test_an_rtsp_camera(rtsp, monkeypatch):
    rtsp.switch_on()
    feed = ColourFeed(
        ColourSettings(url=rtsp.url, username=USERNAME, password=rtsp.password), threading.Event()
    )
    reconnect = counting(feed, monkeypatch)
    check_no_leak(feed, lambda: reconnect(feed.reopen))


def test_a_camera_that_keeps_refusing(http):
    def refused_again():
        before = http.requests
        wait_for(lambda: http.requests > before + 1)

    check_no_leak(ColourFeed(ColourSettings(url=http.url), threading.Event()), refused_again)


def test_a_relay_board(board, monkeypatch):
    monkeypatch.setattr("edge.outputs.usb_relay.REPEAT_S", 0.01)
    worker = RelayBoard(board.port)
    worker.switch(1, True)

    def replug():
        board.unplug()
        wait_for(lambda: worker.faults)
        board.plug_in()
        wait_for(lambda: board.closed == {1} and not worker.faults)

    check_no_leak(worker, replug)
