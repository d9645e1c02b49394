"""Pygame Zero's loop. It looks for each of the game's hooks only once, which a reload has to make up for."""

from collections.abc import Callable
from typing import Any
from weakref import ref

from ..kit import EngineServices

_Call = Callable[..., Any]
_ONLY_ON_EVENTS = (
    "a Pygame Zero game without `update` draws only after an event or a timer, "
    "so `tick`, F9 and the overlay wait for one"
)


class Loop:
    def __init__(self, kind: Any, services: EngineServices) -> None:
        self._services = services
        self._game: Callable[[], Any] = lambda: None
        self._hooks: dict[str, object] = {}  # as the loop has taken them
        services.wrap(kind, "load_handlers", self._begin)
        services.patcher.listen(services.reloaded, self._take_new_hooks)

    def _begin(self, load_handlers: _Call, game: Any) -> None:
        load_handlers(game)
        self._game, self._hooks = ref(game), _hooks_of(game)
        if "update" not in self._hooks and self._services.has_host:
            self._services.explain(_ONLY_ON_EVENTS)

    def _take_new_hooks(self) -> None:
        if not (game := self._game()):
            return
        hooks = _hooks_of(game)
        for kind, name in game.EVENT_HANDLERS.items():
            if name not in hooks:
                game.handlers.pop(kind, None)
            elif hooks[name] != self._hooks.get(name):
                game.handlers[kind] = game.prepare_handler(getattr(game.mod, name))
            self._hooks[name] = hooks.get(name)
        for name in ("update", "draw"):
            if hooks.get(name) != self._hooks.get(name):
                self._services.explain(
                    f"Pygame Zero looks for `{name}` only as it starts, so `retry` or `restart` is needed "
                    "where an edit adds it, removes it or changes its parameters"
                )
        game.need_redraw = True


def _hooks_of(game: Any) -> dict[str, object]:
    """The parameters of each function that the loop calls by its name."""
    names, found = ("update", "draw", *game.EVENT_HANDLERS.values()), vars(game.mod)
    codes: dict[str, Any] = {name: getattr(found[name], "__code__", None) for name in names if name in found}
    return {name: code and code.co_varnames[: code.co_argcount] for name, code in codes.items()}
