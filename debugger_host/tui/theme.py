"""The colours.

A terminal's background is unknown, so text on it takes mid tones, which stand out from black and from white.
A bar has its own dark background, and a brighter form of each tone. All are among the standard 256 colours.
"""

import os

from prompt_toolkit.output import ColorDepth
from prompt_toolkit.styles import Style

_TONES = {  # on the terminal's background, and on a bar
    "gray": ("#808080", "#bcbcbc"),
    "red": ("#d75f5f", "#ffafaf"),
    "orange": ("#d75f00", "#ffaf87"),
    "gold": ("#af8700", "#ffd75f"),
    "green": ("#5f8700", "#afd787"),
    "teal": ("#0087af", "#87d7d7"),
    "blue": ("#5f87d7", "#afd7ff"),
    "purple": ("#af5fd7", "#d7afff"),
}
_TEXT = {  # a tone, and what else sets it apart
    "dim": ("gray", ""),
    "accent": ("blue", "bold"),
    "good": ("green", ""),
    "warning": ("gold", ""),
    "error": ("red", "bold"),
    "stderr": ("red", ""),
    "changed": ("orange", "bold"),
    "name": ("blue", ""),
    "keyword": ("purple", ""),
    "builtin": ("teal", ""),
    "function": ("blue", "bold"),
    "string": ("green", ""),
    "number": ("orange", ""),
    "comment": ("gray", "italic"),
    "inline": ("teal", "italic"),
    "pointer": ("gold", "bold"),
    "breakpoint": ("red", ""),
    "border": ("gray", ""),
    "key": ("blue", "bold"),
}
_BARS = {"current": "#3a3a3a", "past": "#5f0087", "selected": "#005f87", "status": "#303030"}
_BLOCKS = {
    "match": "#000000 bg:#ffd75f",
    "tab-focused": "#ffffff bg:#005f87 bold",
    "failure": "#ffffff bg:#870000",
    "badge-stopped": "#000000 bg:#ffd75f bold",
    "badge-running": "#000000 bg:#87d787 bold",
    "badge-error": "#ffffff bg:#d70000 bold",
    "badge-idle": "#000000 bg:#bcbcbc bold",
    "badge-rewind": "#000000 bg:#d7afff bold",
    "completion-menu": "#eeeeee bg:#3a3a3a",
    "completion-menu.completion.current": "#ffffff bg:#005f87 noreverse",
    "completion-menu.meta.completion": "#bcbcbc bg:#303030",
    "completion-menu.meta.completion.current": "#ffffff bg:#005f87",
}


def has_colour() -> bool:
    return not os.environ.get("NO_COLOR")


def colour_depth() -> ColorDepth | None:
    """None leaves it to prompt_toolkit, which never chooses true colour by itself."""
    is_true = os.environ.get("COLORTERM") in ("truecolor", "24bit")
    return ColorDepth.from_env() or (ColorDepth.TRUE_COLOR if is_true else None)


def make_style() -> Style:
    if not has_colour():
        rules = {name: extra for name, (_, extra) in _TEXT.items()}
        rules |= dict.fromkeys([*_BLOCKS, "selected", "status"], "reverse")
        rules |= {"current": "bold", "past": "bold underline", "match": "underline bold"}
        return Style.from_dict(rules | {"completion-menu.completion.current": "noreverse bold"})
    rules = {name: f"{_TONES[tone][0]} {extra}" for name, (tone, extra) in _TEXT.items()}
    for bar, background in _BARS.items():
        rules[bar] = f"#eeeeee bg:{background} noreverse"
        rules |= {f"{bar} {name}": _TONES[tone][1] for name, (tone, _) in _TEXT.items()}
    return Style.from_dict(rules | _BLOCKS | {f"{bar} match": _BLOCKS["match"] for bar in _BARS})
