"""What a game chooses, in its `[tool.hitstop]` table or by `configure`, and which entries are on."""

import os
import sys
from collections.abc import Iterator
from typing import Any, Literal

from ...protocol.log_rules import ERROR, LEVELS, Rule, parse_rule, with_rule
from .console import say
from .hooks import Hook
from .private_imports import private_imports

_MOST_HUD_ROWS = 100
_MOST_RECORDING_MB = 1024  # what the format takes


class Settings:
    def __init__(self) -> None:
        self.log_folder: str | None = "Saved"
        self.log_files = 10
        self.has_log_file = True  # a replay has none, whatever the game asks for
        self.has_console = True  # nor has a replay that may fork, or a retry on its way
        self.hud_rows = 16
        self.show_failed_checks = False
        self.recording_mb = 512
        self.allow_native: set[str] = set()
        self.engines: list[tuple[str, str]] = []  # each "module:Class", with the folder of its table
        self.rules: list[Rule] = []
        self.host_rules: list[Rule] = []
        self.changed: Hook[[]] = Hook()
        self._is_loaded = False
        self._project_files: list[str] = []  # the nearest first

    def rule_for(self, category: str, level: int) -> Rule | None:
        """The one that decides. The host's come first, and only they outrank release mode."""
        return self._rule_for(category, level, self.host_rules)

    def is_on_without_host(self, category: str, level: int) -> bool:
        return (rule := self._rule_for(category, level, [])) is None or rule.is_on

    def _rule_for(self, category: str, level: int, host_rules: list[Rule]) -> Rule | None:
        category, name = category.lower(), LEVELS[level]
        own = self.rules if __debug__ or level >= ERROR else [Rule(category, name, False)]
        return next((rule for rule in reversed(own + host_rules) if rule.covers(category, name)), None)

    def is_on(self, category: str, level: int) -> bool:
        return (rule := self.rule_for(category, level)) is None or rule.is_on

    def use_host_rules(self, rules: list[Rule]) -> None:
        self.host_rules = rules
        self.changed()

    def set(self, name: str, value: Any, base: str = "") -> None:
        """Raises ValueError."""
        match name, value:
            case "log", str() | list() | tuple():
                texts = [value] if isinstance(value, str) else value
                for text in texts:
                    self.rules = with_rule(self.rules, parse_rule(str(text)))
            case "log_folder", False:
                self.log_folder = None
            case "log_folder", str() | os.PathLike():
                self.log_folder = os.path.abspath(os.path.join(base, os.path.expanduser(value)))
            case "log_files", int() if value > 0:
                self.log_files = value
            case "hud_rows", int() if 0 < value <= _MOST_HUD_ROWS:
                self.hud_rows = value
            case "show_failed_checks", bool():
                self.show_failed_checks = value
            case "recording_mb", int() if 0 < value <= _MOST_RECORDING_MB:
                self.recording_mb = value
            case "allow_native", list() | tuple():
                self.allow_native.update(map(str, value))
            case "engines", list():
                self.engines = [(str(each), base) for each in value]
            case _ if name in _EXPECTED:
                raise ValueError(f"{name} must be {_EXPECTED[name]}, not {value!r}")
            case _:
                raise ValueError(f"there is no setting {name!r}; there are {', '.join(_EXPECTED)}")
        self.changed()

    def load(self, folder: str = "") -> None:
        """Once: the nearest table at or above the game's folder, or else the working folder."""
        if self._is_loaded:
            return
        self._is_loaded = True
        script = getattr(sys.modules.get("__main__"), "__file__", None) or ""
        paths = *_project_files(folder or os.path.dirname(script)), *_project_files("")
        self._project_files = list(dict.fromkeys(paths))
        self._read()

    def allows_native(self, name: str) -> bool:
        """The user may have added it since this replay's checkpoint was made."""
        self.load()
        if name not in self.allow_native:
            self._read(only="allow_native")
        return name in self.allow_native

    def _read(self, only: str = "") -> None:
        for path in self._project_files:
            if (table := _read_table(path)) is not None:
                for key, value in table.items():
                    try:
                        if only in ("", name := key.replace("-", "_")):
                            self.set(name, value, os.path.dirname(path))
                    except ValueError as error:
                        say(f"{path}, [tool.hitstop]: {error}")
                return


_EXPECTED = {
    "log": 'a list of rules such as "physics debug off"',
    "log_folder": "a path, or false for no log file",
    "log_files": "a whole number from 1 up",
    "hud_rows": f"a whole number from 1 to {_MOST_HUD_ROWS}",
    "show_failed_checks": "true or false",
    "recording_mb": f"a whole number from 1 to {_MOST_RECORDING_MB}",
    "allow_native": 'a list of names such as "zmq"',
    "engines": 'a list such as ["toy_hooks:Toy"]',
}


def _project_files(folder: str) -> Iterator[str]:
    try:
        folder, below = os.path.abspath(folder), ""
    except OSError:  # the working folder is gone
        return
    while folder != below:
        yield os.path.join(folder, "pyproject.toml")
        folder, below = os.path.dirname(folder), folder


def _read_table(path: str) -> dict[str, Any] | None:
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read()
        if "hitstop" not in text:
            return None
        with private_imports():
            import tomllib
        match tomllib.loads(text):
            case {"tool": {"hitstop": dict(table)}}:
                return table
    except ValueError as error:
        say(f"cannot read {path}: {error}")
    except OSError:
        pass
    return None


settings = Settings()


def configure(
    *,
    log: str | list[str] | None = None,
    log_folder: str | os.PathLike[str] | Literal[False] | None = None,
    log_files: int | None = None,
    hud_rows: int | None = None,
    show_failed_checks: bool | None = None,
    recording_mb: int | None = None,
    allow_native: list[str] | None = None,
) -> None:
    """The keys of `[tool.hitstop]`, which these outrank. Rules such as `log="ai debug off"` add up."""
    for name, value in dict(locals()).items():
        if value is not None:
            settings.set(name, value)
