"""Makes the picture of real VS Code in pygame's aliens: python docs/vscode_screenshot.py [THEME]

Run it in the environment of `python3 dev.py vscode-test`, after that has run once.
"""

import shutil
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from playwright.sync_api import expect

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from support.workbench import open_workbench


def copy_aliens(project):
    examples = Path(find_spec("pygame").origin).parent / "examples"
    shutil.copytree(examples / "data", project / "data")
    # With no player at the keys, some seeds end the game early.
    (project / "aliens.py").write_text(
        (examples / "aliens.py").read_text().replace("    main()", "    random.seed(1)\n    main()")
    )
    (project / "breakpoints.txt").write_text("Alien.update if self.frame == 150\n")


def hunt(editor):
    editor.open_game("aliens.py")
    editor.page.keyboard.press("F5")
    expect(editor.panel.locator("#badge")).to_have_text("Stopped")
    editor.page.keyboard.press("Control+J")
    for view in ("Watch", "Breakpoints", "Entities"):
        editor.toggle_view(view)
    for expression, button in (
        ("self.rect.x", "#history"),
        ("len(aliens)", "#history"),
        ("len(bombs)", "#display"),
    ):
        editor.panel.locator("#expression").fill(expression)
        editor.panel.locator(button).click()
        expect(editor.panel.locator("code", has_text=expression)).to_be_visible()
    editor.variable("self").click()
    editor.choose_from_menu(editor.variable("facing"), "Why Is It This Value?")
    expect(editor.panel.locator("#message")).to_contain_text("→")
    expect(editor.panel.locator("#picture:not(.stale)")).to_be_visible()
    editor.row("Entities", "aliens").first.click()
    expect(editor.row("Entities", " at ").first).to_be_visible()
    editor.page.mouse.move(0, 0)


def make(theme):
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        copy_aliens(home / "aliens")
        env = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "VIRTUAL_ENV": sys.prefix}
        env |= {f"XDG_{kind}_HOME": name for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
        settings = {"workbench.colorTheme": theme, "editor.stickyScroll.enabled": False}
        with open_workbench(home / "editor", settings=settings, env=env, size=(1500, 860)) as editor:
            editor.load(home / "aliens")
            editor.answer("Yes, I trust")
            hunt(editor)
            editor.page.screenshot(path=Path(__file__).parent / "images/vscode.png")


if __name__ == "__main__":
    make(sys.argv[1] if sys.argv[1:] else "Default Dark Modern")
