"""A follower runs unasked, so it takes none of the chances with native code that the guard leaves."""

from ....engines.registry import engines
from ....runtime.hooks import Hook
from ....world.gate import gate
from ..native.doors import OUR_LIBRARIES
from ..native.guard import met

# Of the standard library and the engines: these reach a display, a device or shared memory.
_WITH_EFFECTS = {"_tkinter", "_curses", "_posixshmem", "ossaudiodev", "pygame.pypm", "pygame._camera"}


class NativeCode:
    def __init__(self) -> None:
        self.is_loaded = False
        self.loading: Hook[[]] = Hook()
        gate.patcher.audit("import", self._on_import)
        gate.patcher.listen(met, self._on_native_code)

    def _on_import(self, name: str, *_: object) -> None:
        if name in _WITH_EFFECTS:
            self._found()

    def _on_native_code(self, package: str) -> None:
        if package in OUR_LIBRARIES:  # also while an engine is being set up, and so cannot be asked
            return
        if package not in ("numpy", *engines.packages_that_fork()):
            self._found()

    def _found(self) -> None:
        self.is_loaded = True
        self.loading()
