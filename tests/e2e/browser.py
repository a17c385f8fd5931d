"""Headless Chromium, driven through its DevTools pipe."""

import json
import os
import shutil
import subprocess
import time

from harness import Skip, scratch

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --remote-debugging-pipe --window-size=1200,1400""".split()


class Browser:
    def __init__(self):
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        if not program:
            raise Skip("chromium")
        (commands, self.commands), (answers, theirs) = os.pipe(), os.pipe()
        flags = [*FLAGS, f"--user-data-dir={scratch()}"] + ["--no-sandbox"] * (os.geteuid() == 0)

        def connect():  # Chromium reads descriptor 3 and writes 4
            for copy, place in zip([commands, theirs], (100, 101)):
                os.dup2(copy, place)
            os.dup2(100, 3)
            os.dup2(101, 4)

        self.process = subprocess.Popen(
            [program, *flags], preexec_fn=connect, close_fds=False, stderr=subprocess.DEVNULL
        )
        os.close(commands)
        os.close(theirs)
        self.answers, self.pending, self.number, self.session = answers, b"", 0, {}
        self.errors, self.requests = [], []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Runtime", "Log", "Network", "Page"):
            self.call(f"{domain}.enable")

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        os.close(self.commands)
        self.process.terminate()
        self.process.wait()
        os.close(self.answers)
        assert kind or (self.errors, self.requests) == ([], []), (self.errors, self.requests)

    def receive(self):
        while b"\0" not in self.pending:
            more = os.read(self.answers, 1 << 20)
            assert more, "Chromium has gone"
            self.pending += more
        message, self.pending = self.pending.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **parameters):
        self.number += 1
        message = {"id": self.number, "method": method, "params": parameters} | self.session
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.number:
            event, details = answer.get("method"), answer.get("params")
            if event in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled"):
                self.errors.append(details)
            elif event == "Log.entryAdded" and details["entry"]["level"] == "error":
                self.errors.append(details)
            elif event == "Network.requestWillBeSent":
                url = details["request"]["url"]
                self.requests += [url] * (not url.startswith(("data:", "blob:", self.page)))
        assert "error" not in answer, answer
        return answer["result"]

    def evaluate(self, script):
        result = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in result, (script, result)
        return result["result"].get("value")

    def wait(self, condition="document.body?.dataset.shown === location.hash"):
        for _ in range(2400):
            if self.evaluate(condition):
                return
            assert not self.errors, self.errors
            time.sleep(0.025)
        raise AssertionError(condition)

    def open(self, path, settings=""):
        self.page = path.as_uri()
        self.call("Page.navigate", url="about:blank")
        self.call("Page.navigate", url=f"{self.page}#{settings}")
        self.wait()

    def choose(self, name, value):
        self.evaluate(
            f"""{{const control = document.getElementById('{name}');
            control.value = '{value}'; control.dispatchEvent(new Event('change'));}}"""
        )
        self.wait()

    def press(self, name, key="Enter"):
        """Puts the focus on an element, and presses a key."""
        self.evaluate(f"document.querySelector('{name}').focus()")
        code = 13 if key == "Enter" else 0
        text = "\r" if code else key[:1]
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, text=text, windowsVirtualKeyCode=code)
        self.wait()

    def click(self, name, x, y):
        """Clicks at a place within an element."""
        box = self.evaluate(
            f"""{{const own = document.getElementById('{name}');
            own.scrollIntoView(); own.getBoundingClientRect().toJSON();}}"""
        )
        for kind in ("mousePressed", "mouseReleased"):
            place = {"x": box["x"] + x, "y": box["y"] + y}
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def table(self, name):
        heading, *rows = self.evaluate(
            f"[...document.getElementById('{name}').rows].map(r => [...r.cells].map(c => c.textContent))"
        )
        return [dict(zip(heading, row)) for row in rows]

    def chart(self, name):
        return self.evaluate(
            f"""{{const {{labels, datasets}} = Chart.getChart('{name}-chart').data;
            ({{labels, series: datasets.map(set => set.data)}});}}"""
        )
