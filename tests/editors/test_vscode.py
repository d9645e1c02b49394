"""The built extension in real VS Code. An editor takes long to start, so one test goes the whole way."""

import json
import os
import re
import shutil
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.dap import DAP_GAMES
from support.host import markers
from support.source import ROOT
from support.workbench import open_workbench

GAME = DAP_GAMES / "chase.py"
LINES = markers(GAME)
TAUNT = re.search(r'TAUNT = "(.*)"', GAME.read_text())[1]
HERO_AT = """async image => {
    await image.decode();
    const context = new OffscreenCanvas(image.naturalWidth, 1).getContext("2d");
    context.drawImage(image, 0, 0);
    const row = context.getImageData(0, 0, image.naturalWidth, 1).data;
    return row.findIndex((red, at) => at % 4 == 0 && red) / 4;
}"""
RUNS_INLINE_SCRIPT = """body => {
    body.append(Object.assign(document.createElement("script"), {text: "hasRun = true"}));
    return "hasRun" in window;
}"""


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "my gâme").mkdir()
    (folder / ".vscode").mkdir()
    shutil.copy(GAME, folder)
    shutil.copy(ROOT / "tests/replay/samples/format-1.hitstop", folder / "foreign.hitstop")
    (folder / ".env").write_text("LEVEL=caves\n")
    return folder


@pytest.fixture
def selecting_extension(tmp_path):
    """Stands in for the Python extension. It selects an environment that has pygame, and no Hitstop."""
    venv.create(environment := tmp_path / "selected", symlinks=True)
    libraries = sysconfig.get_path("purelib", "venv", {"base": environment})
    Path(libraries, "shared.pth").write_text(sysconfig.get_path("purelib"))
    manifest = {"publisher": "ms-python", "name": "python", "version": "1.0.0", "main": "main.js"}
    with zipfile.ZipFile(package := tmp_path / "python.vsix", "w") as archive:
        manifest |= {"engines": {"vscode": "^1.93.0"}, "activationEvents": []}
        archive.writestr("extension/package.json", json.dumps(manifest))
        archive.writestr(
            "extension/main.js",
            f"""exports.activate = () => ({{environments: {{
                getActiveEnvironmentPath: () => ({{path: {json.dumps(str(environment))}}}),
                resolveEnvironment: it => ({{executable: {{uri: {{fsPath: it.path + '/bin/python'}}}}}}),
            }}}});""",
        )
    return package


@pytest.mark.editor
@pytest.mark.timeout(1500)
def test_a_bug_hunt_from_f5_to_a_replay(project, selecting_extension, tmp_path):
    path = os.pathsep.join(each for each in os.get_exec_path() if not shutil.which("hitstop", path=each))
    nowhere = dict.fromkeys(
        ["VIRTUAL_ENV", "CONDA_PREFIX", "PIPX_BIN_DIR", "UV_TOOL_BIN_DIR", "XDG_BIN_HOME"], ""
    )
    env = nowhere | {"PATH": path, "HOME": str(tmp_path)}
    with open_workbench(tmp_path / "editor", extensions=[selecting_extension], env=env) as editor:
        editor.load(project)
        editor.answer("Yes, I trust")
        start_with_nothing_set_up(editor)
        go_back(editor)
        drag_the_timeline(editor)
        look_at_values(editor)
        see_that_text_stays_text(editor)
        edit_and_retry(editor)
        open_recordings(editor)
        start_as_debugpy_does(editor, project)


def start_with_nothing_set_up(editor):
    editor.open_game("chase.py")
    editor.await_debuggers()
    editor.toggle_breakpoint(LINES["stop"])
    editor.page.keyboard.press("F5")
    expect(editor.dialog).to_contain_text("Hitstop was not found")
    editor.answer("Install")
    editor.expect_stop("play", LINES["stop"])
    expect(editor.console).to_contain_text("in selected with caves []")
    expect(editor.panel.locator("#badge")).to_have_text("Stopped")


def go_back(editor):
    editor.press("Step Back")
    editor.expect_stop("play", LINES["before"])
    expect(editor.status).to_contain_text("Past, tick 40")
    expect(editor.variable("mood")).to_be_hidden()  # a row of the stop before would open no menu
    editor.choose_from_menu(editor.variable("hp"), "Why Is It This Value?")
    editor.expect_stop("play", LINES["hurt"])
    expect(editor.panel.locator("#message")).to_have_text("hp: 10 → 7")
    for button, tick in ("Back One Tick", 19), ("Forward One Tick", 20), ("Reverse", 0):
        editor.press(button)
        editor.expect_tick(tick)


def drag_the_timeline(editor):
    editor.drag_timeline(0.5, 0.75)
    editor.expect_tick(30)
    expect(picture := editor.panel.locator("#picture")).to_have_attribute("data-tick", "30")
    assert picture.evaluate(HERO_AT) == 29
    expect(editor.variable("tick")).to_contain_text("29")
    expect(editor.panel.locator("#summary")).to_contain_text("fps")
    editor.panel.locator("#present").click()
    editor.expect_stop("play", LINES["stop"])
    expect(editor.variable("mood")).to_be_visible()
    expect(editor.panel.locator("#badge")).to_have_text("Stopped")


def look_at_values(editor):
    editor.choose_from_menu(editor.variable("hp"), "Plot Its History")
    expect(editor.panel.locator(".plot")).to_contain_text("hp = 7 at tick 40")
    editor.page.get_by_role("tab", name="Hitstop").click(button="middle")
    expect(editor.page.locator("iframe.webview")).to_have_count(0)
    editor.choose_from_menu(editor.variable("sprite"), "Show as a Picture")
    expect(editor.panel.locator("#value img")).to_have_js_property("naturalWidth", 8)
    expect(editor.panel.locator(".plot .high")).to_have_text("10")  # the new panel has all that the old had


def see_that_text_stays_text(editor):
    editor.toggle_view("Watch")  # to make room
    editor.toggle_view("Entities")
    editor.row("Entities", "heroes").click()
    expect(editor.row("Entities", "Hero").filter(has_text="at 39, 0")).to_be_visible()
    expect(editor.row("Entities", TAUNT)).to_be_visible()
    editor.run("Hitstop: Plot Its History")
    editor.type("A Python expression", "int(TAUNT)")
    expect(editor.notifications).to_contain_text("(command:workbench.action.openSettings)")
    expect(editor.notifications.locator(".notification-list-item-message a")).to_have_count(0)
    editor.run("Notifications: Clear All Notifications")
    editor.panel.locator("#expression").fill("TAUNT")
    editor.panel.locator("#display").click()
    expect(editor.panel.locator(".display")).to_be_visible()
    editor.press("Forward One Tick")
    expect(editor.panel.locator(".display")).to_contain_text(TAUNT[:30])
    assert not editor.panel.locator("#taunt").count() + editor.page.locator("#taunt").count()
    assert editor.panel.locator("body").evaluate(RUNS_INLINE_SCRIPT) is False


def edit_and_retry(editor):
    editor.expect_tick(41)
    editor.go_to_end_of(LINES["greet"] + 1)
    editor.page.keyboard.insert_text(" * 2")
    editor.page.keyboard.press("Control+S")
    expect(editor.console).to_contain_text("changed greet")
    editor.drag_timeline(0.25, 0.25)
    editor.expect_tick(10)
    editor.press("Retry from Here")
    expect(editor.panel.locator("#badge")).to_have_text("Stopped")
    editor.expect_tick(10)
    editor.press("Continue")
    expect(editor.variable("mood")).to_contain_text("hellohello")


def open_recordings(editor):
    editor.run("Hitstop: Save the Recording")
    editor.accept_file("run.hitstop")
    expect(editor.notifications).to_contain_text("saved 40 ticks")
    editor.stop()
    editor.open("foreign.hitstop")
    expect(editor.dialog).to_contain_text("A recording holds code")
    editor.answer("Cancel")
    expect(editor.page.get_by_role("tab", name="foreign.hitstop")).to_be_hidden()
    editor.open("run.hitstop")
    expect(editor.panel.locator("#last")).to_have_text("of 40")
    editor.expect_tick(0)
    editor.press("Continue")
    editor.expect_stop("play", LINES["stop"])
    editor.stop()


def start_as_debugpy_does(editor, project):
    """With a Hitstop that only the project's environment has, and that says so."""
    (program := project / ".venv/bin/hitstop").parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\ntouch "$0.ran"\nexec "{sys.executable}" -m hitstop.debugger_host "$@"\n')
    program.chmod(0o755)
    stock = {"name": "With arguments", "type": "hitstop", "request": "launch", "module": "chase"}
    stock |= {"args": "${command:pickArgs}", "console": "integratedTerminal"}
    (project / ".vscode/launch.json").write_text(json.dumps({"configurations": [stock]}))
    editor.run("View: Show Run and Debug")
    expect(editor.page.locator(".start-debug-action-item select")).to_have_value("With arguments")
    editor.page.keyboard.press("F5")
    editor.type("The game's arguments", "--name 'Sir Robin'")
    printed = "in selected with caves ['--name', 'Sir Robin']"
    expect(editor.page.locator(".xterm-rows", has_text=printed)).to_be_attached()
    assert program.with_suffix(".ran").exists()
