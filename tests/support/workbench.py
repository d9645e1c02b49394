"""Real VS Code with the built extension: code-server on loopback, in a headless Chromium.

Everything here waits on what the page shows. `python3 dev.py vscode-test` installs what it needs.
"""

import json
import os
import re
import secrets
import subprocess
import threading
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlencode

import psutil
from playwright.sync_api import expect, sync_playwright

from .needs import need_program
from .source import ROOT

VSIX = ROOT / "editors/vscode/hitstop.vsix"
_SERVER = ROOT / "tests/editors/code-server/node_modules/code-server/out/node/entry.js"
_PATIENCE_MILLISECONDS = 240_000
_QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Finds and clicks in one step, since VS Code makes its toolbars and rows anew at any change.
_CLICK = """selector => {
    const found = document.querySelector(selector);
    found?.click();
    return found;
}"""
_SETTINGS = {
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
    "git.enabled": False,
    "chat.commandCenter.enabled": False,
    "remote.autoForwardPorts": False,
    "workbench.startupEditor": "none",
    "workbench.reduceMotion": "on",
    "editor.minimap.enabled": False,
    "editor.cursorBlinking": "solid",
    "editor.quickSuggestions": {"other": "off"},
    "terminal.integrated.gpuAcceleration": "off",  # so that its text is in the page
    "terminal.integrated.defaultProfile.linux": "bash",
    "files.autoSave": "off",
    "debug.toolBarLocation": "commandCenter",
    "debug.openDebug": "openOnSessionStart",
}


@contextmanager
def open_workbench(home, *, extensions=(), settings=None, env=None, size=(1500, 950), scale=1):
    """With an empty profile in `home`. Each of `extensions` is one more .vsix."""
    (home / "data/User").mkdir(parents=True)
    (home / "data/User/settings.json").write_text(json.dumps(_SETTINGS | (settings or {})))
    password = secrets.token_hex()
    env = os.environ | {"EXTENSIONS_GALLERY": "{}", "PASSWORD": password} | (env or {})
    server = [need_program("node"), _SERVER, "--disable-telemetry", "--disable-update-check"]
    server += ["--config", home / "config.yaml", "--user-data-dir", home / "data"]
    server += ["--extensions-dir", home / "extensions"]
    installs = [word for each in (VSIX, *extensions) for word in ("--install-extension", each)]
    subprocess.run(
        [*server, *installs], env=env, check=True, stderr=subprocess.DEVNULL
    )  # its logger is not built
    with ExitStack() as stack:
        address = stack.enter_context(_serving([*server, "--bind-addr", "127.0.0.1:0"], env, home / "log"))
        chromium = stack.enter_context(sync_playwright()).chromium
        browser = chromium.launch(executable_path=need_program("chromium"), args=_QUIET, timeout=0)
        stack.callback(browser.close)
        page = browser.new_page(viewport={"width": size[0], "height": size[1]}, device_scale_factor=scale)
        page.context.set_default_timeout(_PATIENCE_MILLISECONDS)
        expect.set_options(timeout=_PATIENCE_MILLISECONDS)
        page.request.post(f"{address}login", form={"password": password}, max_redirects=0)
        try:
            yield Workbench(page, address)
        except BaseException:
            with suppress(Exception):
                page.screenshot(path=home / "failure.png", timeout=10_000)
                print(f"the editor's last picture is {home / 'failure.png'}")
            raise


@contextmanager
def _serving(command, env, log):
    """Gives the address. The games and adapters that are left end with the server."""
    with log.open("wb") as errors:
        server = psutil.Popen(command, env=env, stdout=subprocess.PIPE, stderr=errors, text=True)
    try:
        address = next(found[1] for line in server.stdout if (found := re.search(r"on (http://\S+)", line)))
        threading.Thread(target=server.stdout.read, daemon=True).start()
        yield address
    finally:
        for process in [*server.children(recursive=True), server]:
            with suppress(psutil.Error):
                process.kill()
        server.wait()


class Workbench:
    def __init__(self, page, address):
        self.page, self._address = page, address
        # A recording's tab is a second one, for a moment.
        self.panel = page.locator("iframe.webview").first.content_frame.frame_locator("#active-frame")
        self.dialog = page.locator(".monaco-dialog-box")
        self.status = page.locator(".part.statusbar")
        self.notifications = page.locator(".notifications-toasts")
        self.console = page.locator(".repl")
        self._box = page.locator(".quick-input-box input:visible")
        self.toolbar = page.locator(".command-center")

    def load(self, folder=None):
        self.page.goto(f"{self._address}?{urlencode({'folder': folder} if folder else {'ew': 'true'})}")
        expect(self.status).to_be_visible()

    def answer(self, button):
        self.dialog.get_by_role("button", name=button).click()
        expect(self.dialog).to_be_hidden()

    def run(self, title):
        """From the command palette."""
        self._pick(f">{title}", title)

    def go_to_end_of(self, line):
        self._pick(f":{line}:999", f"Go to line {line}")
        expect(self.status).to_contain_text(f"Ln {line},")
        expect(self.page.locator(".editor-instance .monaco-editor.focused")).to_be_visible()

    def _pick(self, typed, row):
        self.page.keyboard.press("F1")
        expect(self._box).to_have_value(">")
        self._box.fill(typed)
        expect(self.page.locator(".quick-input-list .monaco-list-row.focused")).to_contain_text(row)
        self._box.press("Enter")

    def type(self, title, text):
        """Into the box at the top, once that has this title."""
        expect(self.page.locator(".quick-input-title:visible")).to_contain_text(title)
        self._box.fill(text)
        self._box.press("Enter")

    def accept_file(self, name):
        """The one that a dialog offers."""
        expect(self._box).to_have_value(re.compile(f"/{name}$"))
        self._box.press("Enter")

    def open(self, name):
        self.run("Explorer: Focus on Folders View")
        self._click_file(name)

    def open_game(self, name):
        """In a window that has just loaded. The run button shows that VS Code has found the extension."""
        self._click_file(name)
        expect(self.page.get_by_role("button", name="Debug with Hitstop")).to_be_visible()

    def await_debuggers(self):
        """With no launch.json. F9 and F5 do nothing until the extensions' process has named its debuggers."""
        self.page.keyboard.press("Control+Shift+D")
        expect(self.page.locator(".welcome-view .monaco-button", has_text="Run and Debug")).to_be_visible()

    def _click_file(self, name):
        self.page.wait_for_function(
            _CLICK, arg=f'.explorer-folders-view [aria-label="{name}"][role=treeitem]'
        )

    def toggle_breakpoint(self, line):
        self.go_to_end_of(line)
        self.page.keyboard.press("F9")
        expect(self.page.locator(".editor-instance .codicon-debug-breakpoint")).to_be_visible()

    def press(self, button):
        """On the debug toolbar."""
        self.page.wait_for_function(_CLICK, arg=f'.command-center a[aria-label^="{button}"]:not(.disabled)')

    def row(self, view, text):
        """In a view of the side bar."""
        pane = self.page.locator(".pane", has=self.page.locator(".pane-header .title", has_text=view))
        return pane.locator(".monaco-list-row", has_text=text)

    def variable(self, name):
        return self.row("Variables", re.compile(rf"^\s*{re.escape(name)} ="))

    def choose_from_menu(self, row, item):
        row.click(button="right")
        self.page.get_by_role("menuitem", name=item).hover()
        self.page.keyboard.press("Enter")  # a menu that has just opened ignores the mouse's release

    def expect_stop(self, function, line):
        expect(self.row("Call Stack", function).locator(".line-number")).to_have_text(f"{line}:1")
        expect(self.status).to_contain_text(f"Ln {line},")  # VS Code has chosen that frame

    def expect_tick(self, tick):
        """In the panel, and in VS Code's own view of the stop."""
        expect(self.panel.locator("#tick")).to_have_value(str(tick))
        reason = self.page.locator(".call-stack-state-message")
        expect(reason).to_contain_text(re.compile(rf"at tick {tick}$" if tick else r"Paused on \w+$"))
        expect(self.row("Variables", "").first).to_be_visible()

    def stop(self):
        self.press("Stop")
        expect(self.toolbar.get_by_role("button", name="Forward One Tick")).to_be_hidden()

    def toggle_view(self, view):
        self.page.locator(".pane-header", has_text=view).click()

    def drag_timeline(self, start, end):
        """Each is a share of its width."""
        box, mouse = self.panel.locator("#bars").bounding_box(), self.page.mouse
        mouse.move(box["x"] + box["width"] * start, box["y"] + box["height"] / 2)
        mouse.down()
        mouse.move(box["x"] + box["width"] * end, box["y"] + box["height"] / 2, steps=4)
        mouse.up()
