"""Declaring, finding and parsing a command."""

import inspect
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from enum import Enum, auto

from ...breakpoints.syntax import expression_problem
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.events import Result

Action = Callable[[Debugger, str], Awaitable[Result | str | None]]


class Takes(Enum):
    """What follows the command's name, for completion."""

    NOTHING = auto()
    TEXT = auto()
    PLACE = auto()  # a file or a function
    BREAKPOINT = auto()  # one that is set
    PYTHON = auto()
    COMMAND = auto()


@dataclass(frozen=True)
class Command:
    name: str  # may be two words, such as "break slow"
    action: Action
    arguments: str
    aliases: tuple[str, ...]
    takes: Takes
    runs: bool  # it sets the game going, so line mode then waits for a stop
    repeats: bool  # Enter on an empty prompt gives it again
    needs_game: bool  # line mode first waits for one
    is_urgent: bool  # it does not wait for the commands before it

    @property
    def usage(self) -> str:
        return f"{self.name}{'' if self.name == '!' else ' '}{self.arguments}".strip()

    @property
    def help(self) -> str:
        return inspect.getdoc(self.action) or ""

    @property
    def summary(self) -> str:
        return self.help.partition("\n")[0]


@dataclass(frozen=True)
class Invocation:
    command: Command
    argument: str
    in_background: bool = False  # it ended in `&`


COMMANDS: dict[str, Command] = {}  # by name and by alias
_BARE: list[Command] = []  # the one for a line that is only an expression
_OPERATOR = re.compile(r"(?:[-+*/%@&|^<>=!]{1,2}|in|is|not in|and|or)\s")
_NEVER_SHORT = ("restart", "retry", "reload", "detach", "quit", "input")  # `res` is more likely a variable
_AS_IN_PYTHON = re.compile(r"(quit|exit|help)\(\)")  # which would close the game's input, or wait for it


def command(
    name: str,
    arguments: str = "",
    *,
    aliases: tuple[str, ...] = (),
    takes: Takes = Takes.TEXT,
    runs: bool = False,
    repeats: bool = False,
    needs_game: bool = True,
    is_urgent: bool = False,
) -> Callable[[Action], Action]:
    """The action's docstring is the command's help."""

    def register(action: Action) -> Action:
        taken = takes if arguments else Takes.NOTHING
        entry = Command(name, action, arguments, aliases, taken, runs, repeats, needs_game, is_urgent)
        for key in (name, *aliases):
            if COMMANDS.setdefault(key, entry) is not entry:
                raise ValueError(f"two commands are named {key}")
        return action

    return register


def bare_expression(action: Action) -> Action:
    _BARE.append(replace(COMMANDS["print"], action=action, needs_game=False))
    return action


def _starting_with(text: str) -> list[str]:
    return sorted({it.name for it in COMMANDS.values() if it.name.startswith(text) and " " not in it.name})


def _named(name: str) -> Command | None:
    starting = _starting_with(name)
    is_short_for_it = len(starting) == 1 and len(name) > 2 and starting[0] not in _NEVER_SHORT
    return COMMANDS.get(name) or (COMMANDS[starting[0]] if is_short_for_it else None)


def find(name: str) -> Command:
    if found := _named(name):
        return found
    raise unknown_command(name)


def unknown_command(name: str) -> CommandError:
    import difflib  # here, so that a launch does not wait for it

    names = [key for key in COMMANDS if len(key) > 2]
    close = _starting_with(name) or difflib.get_close_matches(name, names, n=1)
    advice = f"did you mean {' or '.join(close)}?" if close else "try help, or ! before a statement"
    return CommandError(f"unknown command {name!r}; {advice}")


def _is_expression(line: str, word: str) -> bool:
    """`x + 1` is one, though `x` is a command too."""
    is_operand = word not in ("print", "input") and _OPERATOR.match(line.removeprefix(word).lstrip())
    return bool(is_operand or not _named(word)) and expression_problem(line) is None


def parse(line: str) -> Invocation:
    line = line.strip()
    if line.startswith("!"):
        return Invocation(COMMANDS["!"], line[1:].strip())
    if call := _AS_IN_PYTHON.fullmatch(line):
        line = call[1]
    word, second, *_ = [*re.split(r"[\s&]+", line), ""]
    if _is_expression(line, word):
        return Invocation(_BARE[0], line)
    pair = f"{first.name if (first := _named(word)) else word} {second}"  # `b slow` is `break slow`
    found = COMMANDS[pair] if (is_pair := pair in COMMANDS) else find(word or line)
    argument = line.removeprefix(word).lstrip().removeprefix(second if is_pair else "").strip()
    in_background = found.runs and argument.endswith("&")
    argument = argument.removesuffix("&").rstrip() if in_background else argument
    if argument and not found.arguments:
        raise CommandError(f"{found.name} takes no argument")
    return Invocation(found, argument, in_background)


def whole_number(text: str, what: str, default: int | None = None, *, least: int = 1) -> int:
    if not text and default is not None:
        return default
    if not re.fullmatch(r"[0-9]{1,9}", text) or int(text) < least:
        raise CommandError(f"{what} must be a whole number from {least} up, not {text!r}")
    return int(text)


def on_or_off(text: str) -> bool:
    if text.lower() not in ("on", "off"):
        raise CommandError(f"expected on or off, not {text!r}")
    return text.lower() == "on"
