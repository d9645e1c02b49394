"""One folder or module for each engine. Each is loaded only after the game has imported that engine."""

from collections.abc import Callable

from ..seam import Engine

BUILT_IN: dict[str, Callable[[], Engine]] = {}
