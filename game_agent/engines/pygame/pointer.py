"""The pointer is the user's from a stop until the game runs freely again. The game sees it as it left it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from ..kit import EngineServices

_Call = Callable[..., Any]


class Pointer:
    def __init__(self, pygame: Any, services: EngineServices) -> None:
        self.is_free = False
        self._pygame, mouse = pygame, pygame.mouse
        self._get_rel, self._get_pos, self._set_pos = mouse.get_rel, mouse.get_pos, mouse.set_pos
        self._switches: dict[str, tuple[_Call, _Call, bool]] = {}  # its getter, setter and value when free
        self._shown: dict[str, bool] = {}
        self._undo: list[Callable[[], object]] = []
        self._asked: dict[str, Callable[[], object]] = {}  # by the game, meanwhile
        self._unread_motion = (0, 0)
        self._position: Any = (
            None  # that the game sees, while the real one is free or rests where it was left
        )
        self._rests_at: Any = None
        self._must_move = False
        for owner, name, if_free in (
            (mouse, "relative_mode", False),
            (mouse, "visible", True),
            (pygame.event, "grab", False),
        ):
            if get := getattr(owner, f"get_{name}", None):
                self._switches[name] = get, getattr(owner, f"set_{name}"), if_free
                services.wrap(owner, f"get_{name}", partial(self._on_get, name))
                services.wrap(owner, f"set_{name}", partial(self._on_set, name))
        services.wrap(mouse, "get_rel", self._on_get_rel)
        services.wrap(mouse, "get_pos", self._on_get_pos)
        services.wrap(mouse, "set_pos", self._on_set_pos)

    def _on_get(self, name: str, get: _Call) -> Any:
        return self._shown[name] if self.is_free else get()

    def _on_set(self, name: str, set: _Call, value: object) -> Any:
        if not self.is_free:
            return set(value)
        before, self._shown[name] = self._shown[name], bool(value)
        self._asked[name] = partial(self._switches[name][1], bool(value))
        return before if name == "visible" else None

    def _on_get_rel(self, get_rel: _Call) -> tuple[int, int]:
        (x, y), (unread_x, unread_y), self._unread_motion = get_rel(), self._unread_motion, (0, 0)
        return (unread_x, unread_y) if self.is_free else (x + unread_x, y + unread_y)

    def _on_get_pos(self, get_pos: _Call, /, *args: Any, **kwargs: Any) -> Any:
        position = get_pos(*args, **kwargs)
        if self._position and not any((*args, *kwargs.values())):
            if self.is_free or position == self._rests_at:
                return self._position
            self._position = None
        return position

    def _on_set_pos(self, set_pos: _Call, /, *args: Any) -> None:
        if self.is_free:
            x, y = args if len(args) == 2 else args[0]
            self._position, self._must_move = (int(x), int(y)), True
        else:
            set_pos(*args)

    def true_position(self) -> tuple[float, float]:
        x, y = self._get_pos()
        return x, y

    def free(self) -> None:
        if self.is_free:
            return
        self._unread_motion = self._on_get_rel(self._get_rel)
        self._position = self._on_get_pos(self._get_pos)
        self._shown = {name: get() for name, (get, _, _) in self._switches.items()}
        self._must_move = self._shown["grab"] or self._shown.get("relative_mode", False)
        self.is_free = True
        for get, set, if_free in self._switches.values():
            if get() != if_free:
                self._undo.append(partial(set, not if_free))
                set(if_free)
        pygame = self._pygame
        if hasattr(pygame, "Window") and (window := pygame.window.get_grabbed_window()) and window.grab_mouse:
            self._undo.append(partial(setattr, window, "grab_mouse", True))
            window.grab_mouse = False

    def give_back(self, has_focus: bool, drop_motion: Callable[[], object]) -> None:
        steps = [*reversed(self._undo), *self._asked.values()]
        self.is_free, self._undo, self._asked = False, [], {}
        if self._must_move and has_focus:
            self._set_pos(self._position)
        for step in steps:
            with suppress(self._pygame.error):  # the game has closed that window
                step()
        drop_motion()
        self._get_rel()
        self._rests_at = self._get_pos()
