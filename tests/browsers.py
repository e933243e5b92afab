"""Headless Chromium and Firefox behind the same few calls, and a reader who uses them."""

import json
import re
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count

import pytest

KEYS = {"Enter": "\ue007", "Tab": "\ue004", "ArrowLeft": "\ue012"}


class Chromium:
    """Driven by Playwright. `faults` collects errors, dialogs and requests."""

    programs = ("chromium", "chromium-browser", "google-chrome")

    def __init__(self, page):
        self.page, self.faults = page, []
        for event in ("pageerror", "dialog"):
            page.on(event, lambda happened: self.faults.append(happened))
        page.on("console", lambda said: said.type == "error" and self.faults.append(said))
        page.on("request", lambda asked: asked.url[:4] == "http" and self.faults.append(asked))

    @classmethod
    @contextmanager
    def started(cls, program):
        with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
            yield cls(driver.chromium.launch(executable_path=program).new_page(offline=True))

    def open(self, address, width):
        self.page.set_viewport_size({"width": width, "height": 900})
        self.page.goto(address, timeout=0)

    def evaluate(self, expression):
        return self.page.evaluate(expression)

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end)
        self.page.mouse.up()

    def scroll(self, place, pixels):
        self.page.mouse.move(*place)
        self.page.mouse.wheel(0, pixels)

    def press(self, keys):
        for key in keys:
            (self.page.keyboard.press if key in KEYS else self.page.keyboard.type)(key)


class Firefox:
    """Driven by WebDriver BiDi, since Playwright needs a Firefox of its own making."""

    programs = ("firefox-esr", "firefox")

    def __init__(self, socket):
        self.socket, self.ids, self.faults = socket, count(), []
        self.send("session.new", capabilities={})
        self.send(
            "session.subscribe", events=["log.entryAdded", "browsingContext.userPromptOpened"]
        )
        self.context = self.send("browsingContext.create", type="tab")["context"]

    @classmethod
    @contextmanager
    def started(cls, program):
        connect = pytest.importorskip("websockets.sync.client").connect
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
            options = ["--headless", "--offline", "--remote-debugging-port=0", "--profile", profile]
            with subprocess.Popen(
                [program, *options], stderr=subprocess.PIPE, text=True
            ) as process:
                try:
                    lines = (re.search(r"ws://\S+", line) for line in process.stderr)
                    address = next(filter(None, lines))[0]
                    with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                        yield cls(socket)
                finally:
                    process.terminate()

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(timeout=120)))["type"] == "event":
            self.faults.append(reply["params"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, address, width):
        viewport = {"width": width, "height": 900}
        self.send("browsingContext.setViewport", context=self.context, viewport=viewport)
        self.send("browsingContext.navigate", context=self.context, url=address, wait="complete")

    def evaluate(self, expression):
        target = {"context": self.context}
        done = self.send("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert done["type"] == "success", done
        return done["result"].get("value")

    def act(self, kind, *actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])

    def drag(self, start, end):
        first, last = ({"type": "pointerMove", "x": x, "y": y} for x, y in (start, end))
        down, up = ({"type": f"pointer{way}", "button": 0} for way in ("Down", "Up"))
        self.act("pointer", first, down, last, up)

    def scroll(self, place, pixels):
        x, y = map(round, place)
        self.act("wheel", {"type": "scroll", "x": x, "y": y, "deltaX": 0, "deltaY": pixels})

    def press(self, keys):
        ways = ("keyDown", "keyUp")
        self.act("key", *({"type": way, "value": KEYS.get(k, k)} for k in keys for way in ways))


_HELPERS = """
  const visible = (selector) => [...document.querySelectorAll(selector)].filter(
    (one) => one.checkVisibility());
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const until = async (test) => {
    for (let frames = 0; !test(); frames++) {
      if (frames > 3000) throw new Error(`never: ${test}`);
      await frame();
    }
  };"""


class Reader:
    """The steps that a reader takes. Each waits until the page has followed."""

    def __init__(self, browser):
        self.browser = browser

    def run(self, function, *arguments):
        call = f"JSON.stringify(await ({function})(...{json.dumps(arguments)}) ?? null)"
        return json.loads(self.browser.evaluate(f"(async () => {{{_HELPERS} return {call} }})()"))

    def open(self, address, width=1200):
        self.browser.open("about:blank", width)
        self.browser.open(address, width)
        return self.settled()

    def settled(self):
        self.run(
            "async () => { await frame(); await until(() => document.body.ariaBusy === 'false') }"
        )
        return self

    def place(self, selector, text=""):
        """Scroll to the first such element that has the text, and give its box."""
        return self.run(
            """(selector, text) => {
              const found = visible(selector).find((one) => one.textContent.includes(text));
              found.scrollIntoView({ block: "center", inline: "center" });
              return found.getBoundingClientRect();
            }""",
            selector,
            text,
        )

    def click(self, selector, text=""):
        box = self.place(selector, text)
        return self.drag(*[(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)] * 2)

    def drag(self, start, end):
        self.browser.drag(start, end)
        return self.settled()

    def press(self, *keys):
        self.browser.press(keys)
        return self.settled()

    def focus(self, selector, text=""):
        find = "visible(selector).find((one) => one.textContent.includes(text))"
        self.run(f"(selector, text) => {find}.focus()", selector, text)
        return self

    def type(self, selector, text):
        self.focus(selector).run("() => document.activeElement.select()")
        return self.press(*text)

    def choose(self, selector, text):
        """Pick the option that begins with the text."""
        self.run(
            """(selector, text) => {
              const [list] = visible(selector);
              list.selectedIndex = [...list.options].findIndex((one) => one.text.startsWith(text));
              for (const kind of ["input", "change"]) list.dispatchEvent(new Event(kind));
            }""",
            selector,
            text,
        )
        return self.settled()

    def each(self, selector, expression="one.textContent.trim()"):
        """The expression's value for each visible element, which it knows as ``one``."""
        return self.run(f"(selector) => visible(selector).map((one) => {expression})", selector)

    def text(self, selector):
        return self.each(selector)[0]

    def rows(self, holder="#node-table"):
        """The rows on show, each from its columns' titles to its cells."""
        cells = "[...one.querySelectorAll('tr')].map(row => [...row.cells].map(c => c.textContent))"
        titles, *rows = self.each(holder, cells)[0]
        return [dict(zip(titles, row, strict=True)) for row in rows]

    def column(self, title, holder="#node-table"):
        return [row[title] for row in self.rows(holder)]

    def saved(self, selector, text):
        """The name and the bytes of the file that a button hands to the browser."""
        self.run(
            """() => {
              URL.createObjectURL = (blob) => (window.saved = blob) && "#";
              HTMLAnchorElement.prototype.click = function () { saved.name = this.download; };
            }"""
        )
        name, content = self.click(selector, text).run(
            """async () => {
              await until(() => window.saved);
              return [saved.name, [...new Uint8Array(await saved.arrayBuffer())]];
            }"""
        )
        return name, bytes(content)
