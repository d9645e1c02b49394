"""Runs an unchanged game as `python` would, with the agent in place before its first line."""

import builtins
import os
import runpy
import sys
from collections.abc import Callable
from functools import partial
from importlib.machinery import SourceFileLoader, SourcelessFileLoader
from types import FrameType, ModuleType, TracebackType
from typing import TYPE_CHECKING, Any

from . import _load_debugger
from .runtime import host_pipes
from .runtime.flags import Flags, take_flags
from .runtime.hash_seed import restart_with_hash_seed, take_hash_seed
from .runtime.private_imports import forget_launch_imports, private_imports

if TYPE_CHECKING:
    from .features.replay.surroundings.replayed import ReplayedSurroundings
    from .starting import Launch

_USAGE = "usage: python -m hitstop.game_agent (SCRIPT | -m MODULE) [ARGS...] [+debuggerport N ...]"
_runpy: Any = runpy  # its public functions do not run code in the real `__main__`


def main() -> None:
    flags = take_flags(sys.argv)
    arguments = sys.argv[1:]
    if flags.wants_agent:
        take_hash_seed()
    if flags.wants_recording and _is_whole_program():
        restart_with_hash_seed()
    if flags.replay_file:  # it must be able to print whatever the recorded game could
        host_pipes.use(host_pipes.ALL)
    as_module = arguments[:1] == ["-m"]
    if len(arguments) <= as_module or arguments[as_module].startswith("-"):
        _fail(_USAGE, 2)
    if flags.retry_file:
        with private_imports():
            from .features.replay.retry.todays_code import enter_project

            arguments[as_module] = enter_project(flags.retry_file, arguments[as_module], as_module=as_module)
    target = arguments[as_module]
    sys.argv[:] = ["-m" if as_module else target, *arguments[as_module + 1 :]]
    if flags.is_spawner:
        flags = _spawn_replays(flags)
    replay = _surroundings_of_replay(flags) if flags.replay_file else None
    cwd = replay.cwd() if replay else os.getcwd()
    locate = replay.find if replay else partial(os.path.join, cwd)
    path = locate(target)
    if sys.platform == "win32":  # there Python tidies the path, and follows no link or mapped drive
        path = real_path = os.path.abspath(path)
    else:
        real_path = os.path.realpath(path)
    if not as_module and not os.path.exists(path):
        _fail(f"{sys.executable}: can't open file {os.path.abspath(path)!r}: No such file or directory", 2)
    is_bundle = not as_module and (os.path.isdir(path) or path.endswith((".zip", ".pyz", ".exe")))
    folder = cwd if as_module else path if is_bundle else os.path.dirname(real_path)
    if not sys.flags.safe_path:
        del sys.path[0]  # Python put it there for us, not for the game
    starting = _load_debugger(folder) if flags.wants_agent else None
    launch = starting.Launch(flags, arguments, locate) if starting else None
    if is_bundle or not sys.flags.safe_path:
        sys.path.insert(0, folder)
        forget_launch_imports(folder)
    if replay:
        replay.restore_path()
    try:
        namespace = _fresh_main()
        if as_module:
            _run_module(target, namespace, launch)
        elif is_bundle:
            _run_bundle(path, namespace, launch)
        else:
            _run_script(path, namespace, launch)
    except BaseException as error:
        if launch:
            launch.ended(error)
        _hide_our_frames()
        raise
    if launch:
        launch.ended(None)


def _spawn_replays(flags: Flags) -> Flags:
    """It returns only in a fork, with the flags of the replay that this is to be."""
    with private_imports():
        from ..protocol.errors import LocalError
        from .features.replay.past.spawner import Spawner, read_header

    try:
        header = read_header(flags)
        with private_imports(header.root):
            spawner = Spawner(flags, header)
            if starting := _load_debugger(header.root):  # once, for all its forks
                starting.load_replay_parts()
            return spawner.serve()
    except LocalError as error:
        sys.exit(f"hitstop: {error}")


def _surroundings_of_replay(flags: Flags) -> "ReplayedSurroundings":
    with private_imports():
        from ..protocol.errors import LocalError
        from .features.replay.surroundings.replayed import ReplayedSurroundings

        try:
            return ReplayedSurroundings(flags)
        except LocalError as error:
            sys.exit(f"hitstop: {error}")


def _is_whole_program() -> bool:
    """Nothing has run before us that a restart would run twice, such as a profiler or a parent's agent."""
    frame: FrameType | None = sys._getframe(2).f_back  # below our `__main__`
    while frame and frame.f_globals is vars(runpy):
        frame = frame.f_back
    return frame is None and f"{__package__}.starting" not in sys.modules


def _fail(message: str, code: int) -> None:
    print(message, file=sys.stderr)
    raise SystemExit(code)


def _fresh_main() -> dict[str, Any]:
    module = ModuleType("__main__")
    vars(module)["__builtins__"] = builtins
    if sys.version_info < (3, 14):
        module.__annotations__ = {}
    sys.modules["__main__"] = module
    return vars(module)


def _run_module(name: str, namespace: dict[str, Any], launch: "Launch | None") -> None:
    if launch:
        launch.join(module=name)
    _run_found(lambda: _runpy._get_module_details(name, _runpy._Error), namespace, launch, names_argv=True)


def _run_bundle(path: str, namespace: dict[str, Any], launch: "Launch | None") -> None:
    """A folder or a zip that has a `__main__.py`."""
    if launch:
        launch.join(script=os.path.join(path, "__main__.py"))
    _run_found(lambda: _runpy._get_main_module_details(_runpy._Error), namespace, launch, names_argv=False)


def _run_script(path: str, namespace: dict[str, Any], launch: "Launch | None") -> None:
    loader = (SourcelessFileLoader if path.endswith(".pyc") else SourceFileLoader)("__main__", path)
    namespace.update(__file__=path, __loader__=loader, __cached__=None)
    if isinstance(loader, SourceFileLoader):  # its `get_code` would write a .pyc, which a script never gets
        code = compile(loader.get_data(path), path, "exec", dont_inherit=True)
    else:
        code = loader.get_code("__main__")  # type: ignore[assignment]
    if launch:
        launch.join(script=path, code=code)
        code = launch.prepare(code)
        launch.set_depth(-1 if sys.version_info < (3, 12) else 0)  # there `exec` counts too
    exec(code, namespace)


def _run_found(
    find: Callable[[], Any], namespace: dict[str, Any], launch: "Launch | None", *, names_argv: bool
) -> None:
    try:
        _, spec, code = find()
    except _runpy._Error as error:
        sys.exit(f"{sys.executable}: {error}")
    if names_argv:
        sys.argv[0] = spec.origin
    if launch:
        code = launch.prepare(code)
        launch.set_depth(1)  # in the place of runpy's first frame
    _runpy._run_code(code, namespace, None, "__main__", spec)


def _hide_our_frames() -> None:
    """The interpreter reports the error, so the exit code is a plain run's, but from the game down."""
    game_hook = sys.excepthook

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.excepthook = game_hook
        rest = trace
        while rest:
            if rest.tb_frame.f_globals is globals():
                trace = rest.tb_next
            rest = rest.tb_next
        game_hook(kind, error.with_traceback(trace), trace)

    if not isinstance(sys.exception(), SystemExit):
        sys.excepthook = report
