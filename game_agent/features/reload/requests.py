"""The host's requests to reload. The rest of this folder is large, so it loads at the first of them."""

from functools import cache
from typing import Any

from ....protocol.messages.live import Reload, RequestLoaded
from ...breakpoints.table import BreakpointTable
from ...control.deeds import Deed, deeds
from ...control.dispatch import Dispatcher, On
from ...control.evaluations import Evaluations
from ...engines.registry import engines
from ...runtime.faults import safely
from ...runtime.private_imports import private_imports
from ...tracing.code_index import CodeIndex


def serve_reloads(
    dispatcher: Dispatcher, index: CodeIndex, table: BreakpointTable, evaluations: Evaluations
) -> None:
    dispatcher.handle(RequestLoaded, lambda _: _load().loaded_files(index))

    def reload(request: Reload) -> Any:
        report = _load().reload(index, table, evaluations, request)
        safely(engines.services.reloaded)
        return report

    def on_request(request: Reload) -> Any:
        return deeds.do(Deed("reload", [request.file, request.text]), lambda: reload(request))

    dispatcher.handle(Reload, on_request, On.GAME)
    deeds.again["reload"] = lambda deed: reload(Reload(*deed.details))


@cache
def _load() -> Any:
    with private_imports():
        from . import reload
    return reload
