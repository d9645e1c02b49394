"""What the desktop does to the game while a stop serves its window. To a recording it is a deed."""

from typing import Any

from ...control.deeds import Deed, deeds
from ...engines.services import EngineServices
from ...runtime.hooks import Hooks
from ...runtime.patcher import Patcher

_KIND = "change to the window"


def record_window_changes(hooks: Hooks, services: EngineServices) -> None:
    def record(name: str, data: Any) -> None:
        deeds.do(Deed(_KIND, [name, data], is_typed=False), lambda: None)

    def repeat(deed: Deed) -> None:
        name, data = deed.details
        services.changes_in_stop[name](data)

    Patcher(until=hooks.detached).listen(services.changed_in_stop, record)
    deeds.again[_KIND] = repeat
