"""Debian's Chromium, as a small phone."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.devices import PATIENCE_S

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-gpu"]
WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


class Phone:
    def __init__(self, page):
        self.page, self.errors, self.hosts = page, [], set()
        page.set_default_timeout(1000 * PATIENCE_S)
        page.on("pageerror", lambda error: self.errors.append(error.message))
        page.on("console", lambda line: "Content Security" in line.text and self.errors.append(line.text))
        page.on("request", lambda request: self.hosts.add(request.url.split("/")[2].split(":")[0]))

    def press(self, name):
        self.page.get_by_role("button", name=name).or_(self.page.get_by_role("link", name=name)).first.tap()

    def fill(self, **labels):
        for label, text in labels.items():
            self.page.get_by_label(label.replace("_", " ")).locator("visible=true").first.fill(text)

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(
            text, timeout=1000 * PATIENCE_S, use_inner_text=True
        )

    def drag(self, element, across, down):
        element.scroll_into_view_if_needed()
        box, touch = element.bounding_box(), self.page.context.new_cdp_session(self.page)
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for kind, share in (("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1)):
            points = [{"x": x + share * across, "y": y + share * down}]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def inspect(self, name):
        """By day and by night: WCAG AA as far as axe can tell, and nothing wider than the screen."""
        for scheme in ("dark", "light"):
            self.page.emulate_media(color_scheme=scheme)
            found = Axe().run(self.page, options={"runOnly": WCAG_AA})
            assert not found.violations_count, found.generate_report()
            if folder := os.environ.get("FALLWATCH_SCREENSHOTS"):
                self.page.screenshot(path=Path(folder, f"{name}-{scheme}.png"), full_page=True)
        assert self.page.evaluate("document.documentElement.scrollWidth") <= self.page.viewport_size["width"]


@contextmanager
def a_phone():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        context = browser.new_context(
            viewport={"width": 360, "height": 640}, is_mobile=True, has_touch=True, ignore_https_errors=True
        )
        phone = Phone(context.new_page())
        yield phone
        browser.close()
    assert not phone.errors
    assert phone.hosts == {"127.0.0.1"}
