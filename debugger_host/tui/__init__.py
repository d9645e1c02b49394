"""The full-screen face."""

from ..debugger import Debugger


class TerminalUi:
    def __init__(self, debugger: Debugger) -> None: ...

    async def run(self) -> None:
        raise NotImplementedError
