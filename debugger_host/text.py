"""Text from a game stays text: nothing in it may steer a terminal."""

import re

# Control characters, lone surrogates, line separators, and the marks that reorder text.
_UNSAFE = "\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029\u202a-\u202e\u2066-\u2069"
_IN_LINES = re.compile(f"[{_UNSAFE}]")
_IN_ONE_LINE = re.compile(f"[{_UNSAFE}\n\t]")


def _escape(found: re.Match[str]) -> str:
    return found[0].encode("unicode_escape").decode()


def safe_lines(text: str) -> str:
    """Keeps newlines and tabs."""
    return _IN_LINES.sub(_escape, text.replace("\r\n", "\n"))


def safe_line(text: str) -> str:
    return _IN_ONE_LINE.sub(_escape, text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
