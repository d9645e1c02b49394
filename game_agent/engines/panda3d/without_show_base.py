"""What Panda3D needs with or without ShowBase. A game that opens its window by itself gets only this."""

import sys
from collections.abc import Callable
from typing import Any

from ..kit import Engine, EngineServices

_LIMIT = (
    "this Panda3D game has no ShowBase, so a stop does not hold its clock, pointer and sound, "
    "and it has no overlay; call `tick()` to count its frames"
)


class Panda3DWithoutShowBase(Engine):
    module = "panda3d.core"

    def install(self, module: Any, services: EngineServices) -> None:
        def make_output(make: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
            if "direct.showbase.ShowBase" not in sys.modules:
                services.explain(_LIMIT)
            return make(*args, **kwargs)

        for name in ("makeOutput", "make_output"):
            services.wrap(module.GraphicsEngine, name, make_output)
        self._core = module

    def declare_sources(self) -> None:
        from .files import declare_files
        from .sources.limits import declare_limits

        declare_files(self._core)
        declare_limits(self._core)
