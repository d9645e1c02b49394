"""`await` at the prompt, while the game's event loop stands still."""

import sys
import time
from collections.abc import Coroutine
from typing import Any

from ...protocol.errors import LocalError
from ..runtime.cpython.frame_locals import read_locals


def run_to_its_end(coroutine: Coroutine[Any, Any, Any]) -> Any:
    """Running the loop would run the game's other tasks, so only a plain sleep can be waited for."""
    try:
        while True:
            if (future := coroutine.send(None)) is not None:  # None only offers other tasks a turn
                _wait_for(future, coroutine)
    except StopIteration as end:
        return end.value
    finally:
        coroutine.close()


def _wait_for(future: Any, coroutine: Any) -> None:
    if getattr(future, "_asyncio_future_blocking", False):
        future._asyncio_future_blocking = False  # as the task that awaits it would
    while hasattr(coroutine.cr_await, "cr_await"):
        coroutine = coroutine.cr_await
    if "asyncio" not in sys.modules or coroutine.cr_code is not sys.modules["asyncio"].sleep.__code__:
        raise LocalError("it waits for the game's event loop, which is not running now")
    arguments = read_locals(coroutine.cr_frame)
    time.sleep(arguments["delay"])
    future.set_result(arguments["result"])
