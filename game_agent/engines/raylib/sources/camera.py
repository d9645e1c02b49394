"""`UpdateCamera` reads the time step and the gamepad in native code, so where it has moved is the reading."""

from typing import Any

from ...kit import CffiLibrary, Nature, Source, explain, gate
from ..frames import Call

_OTHER_CAMERA = (
    "the camera is not as it was in the recorded run, and `update_camera` cannot be given the recorded time "
    "step, so from here only the mouse moves it"
)


class Camera:
    def __init__(self, library: CffiLibrary) -> None:
        self._ffi = library.ffi
        self._before = b""
        self._has_run_out = False
        ways: Any = {"save": self._save, "load": self._load, "spare": self._spare}
        gate.declare(library.functions, "UpdateCamera", Source("raylib.UpdateCamera", Nature.STREAM, **ways))
        library.wrap(gate.patcher, "UpdateCamera", self._update)

    def _memory(self, camera: Any) -> Any:
        return self._ffi.buffer(camera, self._ffi.sizeof("Camera3D"))

    def _update(self, update: Call, camera: Any, mode: int) -> None:
        self._before = self._memory(camera)[:]
        update(camera, mode)

    def _save(self, result: None, camera: Any, mode: int) -> object:
        return [self._before, int(mode), self._memory(camera)[:]]

    def _load(self, data: Any, update: Call, camera: Any, mode: int) -> None:
        if data[:2] == [self._before, int(mode)]:
            self._memory(camera)[:] = data[2]
        elif gate.is_fed:
            explain(_OTHER_CAMERA)
            update(camera, mode)
        elif gate.tape:
            gate.tape.give_up("the camera differs from the recorded run")

    def _spare(self, last: object, update: Call, camera: Any, mode: int) -> None:
        if self._has_run_out:  # once is usual, in the tick after the recording's last
            explain(_OTHER_CAMERA)
        self._has_run_out = True
        update(camera, mode)
