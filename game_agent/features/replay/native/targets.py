"""In a supervisor or an escort: whether a system call reaches beyond the game, to judge by its target."""

import os
import re
import struct
import sys
from _socket import AF_INET, AF_INET6, AF_UNSPEC, inet_ntop
from collections.abc import Sequence
from typing import NamedTuple

from .calls import NEW_THREAD, WRITING, SystemCall
from .effects import DESKTOP, DEVICES, FILES, NETWORK, SERVICES, SIGNALS, SOUND

assert sys.platform == "linux"

BAD_ARGUMENT = OSError, OverflowError, ValueError, struct.error  # what reading one raises
_UNIX, _NETLINK, _X_PORT, _WORKING_FOLDER = 1, 16, 6000, -100
_MESSAGE_BYTES, _MOST_MESSAGES, _PATH_BYTES, _ADDRESS_BYTES = 64, 1024, 4096, 128
_ITSELF = re.compile(r"^/proc/(thread-)?self(?=/)|^/dev(?=/fd/)")
_HARMLESS_FILES = re.compile(
    r"(pipe|socket|anon_inode):.*|/memfd:.*|/dev/(null|zero|full|u?random|tty|std(out|err))|"
    r"/dev/(dri/|dma_heap/|udmabuf|dxg|kfd|nv(idia|map|host|gpu)|mali|galcore|kgsl|vchiq|vcsm).*"
    r"|.*/(\.cache|(mesa_shader_cache\w*|\.?cache/fontconfig|\.fontconfig|\.nv|GLCache)(/.*)?)"
    r"|.*/\.gl(vnd)?\w{6}|/run/user/\d+/dconf(/user)?"  # these two lines are left to Landlock
)
_DISPLAYS = re.compile(r".*(/\.X11-unix/X\d+|/wayland-[^/]*|nvidia.*)", re.DOTALL)
_USER_NAMES = re.compile(r".*/(systemd/userdb/.*|sss/pipes/nss)")
_SERVICES = re.compile(r".*(bus|nscd|at-spi|fcitx|ICE-unix|nslcd|winbindd|systemd/resolve).*")
_SOUND_SERVERS = re.compile(r".*(pulse|pipewire|jack|sndio|PulseServer).*")
_MAKING = ("mkdir", "mknod", "symlink")
_OF_THE_NAME = (*_MAKING, "rmdir", "unlink", "rename", "link", "lchown", "lsetxattr", "lremovexattr")


class Effect(NamedTuple):
    kind: str
    detail: str  # such as "connect 127.0.0.1:80"


class Caller(NamedTuple):
    thread: int
    pid: int
    memory: int  # a descriptor
    arguments: Sequence[int]

    def read(self, address: int, size: int) -> bytes:
        return os.pread(self.memory, size, address)

    def text(self, place: int) -> str:
        address = self.arguments[place]
        return os.fsdecode(self.read(address, _PATH_BYTES).partition(b"\0")[0]) if address else ""

    def number(self, place: int) -> int:
        return (self.arguments[place] + (1 << 31)) % (1 << 32) - (1 << 31)


class Targets:
    def __init__(self, folders: Sequence[str]) -> None:
        """Files may change in those."""
        self._folders = tuple(os.path.join(os.path.realpath(it), "") for it in folders)
        self._own_memory: set[str] = set()  # what the replay has made in /dev/shm, as for a semaphore
        display = re.search(r":(\d+)", os.environ.get("DISPLAY", ""))
        self._display_port = _X_PORT + int(display[1]) if display else None
        self._compositor = os.path.basename(os.environ.get("WAYLAND_DISPLAY", ""))

    def effect_of(self, call: SystemCall, caller: Caller) -> Effect | None:
        """Raises one of BAD_ARGUMENT."""
        if call.effect == FILES:
            return self._on_files(call, caller)
        if call.effect == NETWORK:
            effects = (self._on_address(call.name, it, caller) for it in _addresses(call, caller) if it)
            return next(filter(None, effects), None)
        if call.name == "clone3" and struct.unpack("Q", caller.read(caller.arguments[0], 8))[0] & NEW_THREAD:
            return None
        if call.effect == SIGNALS and call.places:
            target = caller.number(call.places[0] or 0)
            only_asks = call.name == "kill" and not caller.number(1)
            is_own = only_asks or is_thread_of(caller.pid, target)
            return None if is_own else Effect(SIGNALS, f"{call.name} {target}")
        return Effect(call.effect, call.name)

    def _on_files(self, call: SystemCall, caller: Caller) -> Effect | None:
        name = call.name
        flags = caller.arguments[(call.places[1] or 0) + 1] if name.startswith("open") else 0
        if name == "openat2" and not (flags := struct.unpack("Q", caller.read(flags, 8))[0]) & WRITING:
            return None
        may_make = flags & os.O_CREAT or name.startswith((*_MAKING, "creat", "rename", "link"))
        for folder, place in zip(call.places[::2], call.places[1::2], strict=True):
            given = _path(caller, folder, place)
            path, is_there = _resolve(given, follows=not name.startswith(_OF_THE_NAME))
            fails_anyway = not path or (name.startswith(_MAKING) if is_there else not may_make)
            if fails_anyway or _HARMLESS_FILES.fullmatch(given) or self._is_own(path, is_there, caller):
                continue
            if not _is_forbidden(name, path, is_there):
                kind = SOUND if path.startswith("/dev/snd/") else DEVICES if _is_device(path) else FILES
                return Effect(kind, f"{name} {path}")
        return None

    def _is_own(self, path: str, is_there: bool, caller: Caller) -> bool:
        if path.startswith("/dev/shm/") and not is_there:
            self._own_memory.add(path)
        is_inside = f"{path}/".startswith((*self._folders, f"/proc/{caller.pid}/", f"/proc/{caller.thread}/"))
        return is_inside or path in self._own_memory or bool(_HARMLESS_FILES.fullmatch(path))

    def _on_address(self, name: str, address: bytes, caller: Caller) -> Effect | None:
        (family,) = struct.unpack_from("H", address)
        if family in (AF_INET, AF_INET6):
            (port,) = struct.unpack_from(">H", address, 2)
            host = inet_ntop(family, address[4:8] if family == AF_INET else address[8:24])
            is_display = name == "connect" and port == self._display_port
            return Effect(DESKTOP if is_display else NETWORK, f"{name} {host}:{port}")
        if family != _UNIX:
            disconnects = name == "connect" and family == AF_UNSPEC  # as in looking up a display's host
            return None if disconnects or family == _NETLINK else Effect(NETWORK, name)
        if address[2:3].strip(b"\0"):
            path = os.fsdecode(address[2:].partition(b"\0")[0])
            is_there = _resolve(os.path.join(f"/proc/{caller.thread}/cwd", path), follows=True)[1]
            if name != "bind" and (not is_there or _USER_NAMES.fullmatch(path)):
                return None
            if os.path.basename(path) == self._compositor:
                return Effect(DESKTOP, f"{name} {path}")
        elif name == "bind":  # a name that goes with the process
            return None
        else:
            path = "@" + os.fsdecode(address[3:].replace(b"\0", b""))
        kinds = (_DISPLAYS, DESKTOP), (_SOUND_SERVERS, SOUND), (_SERVICES, SERVICES)
        return Effect(next((kind for it, kind in kinds if it.fullmatch(path)), NETWORK), f"{name} {path}")


def is_thread_of(pid: int, thread: int) -> bool:
    return os.access(f"/proc/{pid}/task/{thread}", os.F_OK)


def _is_forbidden(name: str, path: str, is_there: bool) -> bool:
    """To this user. SDL tries every input device, and NVIDIA's driver tries to renew links in /dev/char."""
    if not is_there or name.startswith(("unlink", "rmdir")):
        return not os.access(os.path.dirname(path), os.W_OK)
    return name.startswith("open") and not os.access(path, os.W_OK)


def _is_device(path: str) -> bool:
    return path.startswith("/dev/") and not path.startswith("/dev/shm/")


def _addresses(call: SystemCall, caller: Caller) -> list[bytes]:
    """A message with none goes where its socket was allowed to connect."""
    if call.places:
        pairs = [tuple(caller.arguments[it or 0] for it in call.places)]
    else:
        count = min(caller.number(2), _MOST_MESSAGES) if call.name == "sendmmsg" else 1
        headers = (caller.read(caller.arguments[1] + _MESSAGE_BYTES * each, 12) for each in range(count))
        pairs = [struct.unpack("=QI", it) for it in headers]
    return [caller.read(start, min(size % (1 << 32), _ADDRESS_BYTES)) for start, size in pairs if start]


def _path(caller: Caller, folder: int | None, place: int | None) -> str:
    """As the supervisor has to spell it."""
    home = f"/proc/{caller.thread}"
    number = _WORKING_FOLDER if folder is None else caller.number(folder)
    start = f"{home}/cwd" if number == _WORKING_FOLDER else f"{home}/fd/{number}"
    path = "" if place is None else caller.text(place)
    return os.path.join(start, _ITSELF.sub(home, path)) if path else start


def _resolve(path: str, *, follows: bool) -> tuple[str, bool]:
    """The real path, and whether it exists. The path is empty if not even its folder does."""
    if real := _real_path(path, 0 if follows else os.O_NOFOLLOW):
        return real, True
    folder, name = os.path.split(path.rstrip("/"))
    real = _real_path(folder, 0)
    return real and os.path.join(real, name), False


def _real_path(path: str, flags: int) -> str:
    try:
        descriptor = os.open(path, os.O_PATH | flags)
    except OSError:
        return ""
    try:
        return os.readlink(f"/proc/self/fd/{descriptor}")
    finally:
        os.close(descriptor)
