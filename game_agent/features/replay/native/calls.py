"""Linux's system calls that can have an effect, and a seccomp filter that reports them to a supervisor."""

import errno
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .effects import FILES, NETWORK, PROGRAMS, SIGNALS, SYSTEM

WRITING, NEW_THREAD = 0o1103, 0x10000  # among the flags of `open` and `clone`
HANDING_OVER = 0x884  # flags of `sendmsg` that nobody gives, with which the listener goes to the supervisor

# Each is a name, its numbers on x86-64 and AArch64, and which arguments tell its target. For a file that is
# the folder's descriptor and the path; for a program, its id; on the network, the address and its length.
_TABLE = {
    FILES: (
        "open 2 - -0, creat 85 - -0, openat 257 56 01, openat2 437 437 01, truncate 76 45 -0, "
        "mkdir 83 - -0, mkdirat 258 34 01, mknod 133 - -0, mknodat 259 33 01, rmdir 84 - -0, "
        "unlink 87 - -0, unlinkat 263 35 01, rename 82 - -0-1, renameat 264 38 0123, renameat2 316 276 0123, "
        "link 86 - -0-1, linkat 265 37 0123, symlink 88 - -1, symlinkat 266 36 12, "
        "chmod 90 - -0, fchmod 91 52 0-, fchmodat 268 53 01, fchmodat2 452 452 01, "
        "chown 92 - -0, lchown 94 - -0, fchown 93 55 0-, fchownat 260 54 01, "
        "utime 132 - -0, utimes 235 - -0, futimesat 261 - 01, utimensat 280 88 01, file_setattr 469 469 01, "
        "setxattr 188 5 -0, lsetxattr 189 6 -0, fsetxattr 190 7 0-, setxattrat 463 463 01, "
        "removexattr 197 14 -0, lremovexattr 198 15 -0, fremovexattr 199 16 0-, removexattrat 466 466 01"
    ),
    NETWORK: "connect 42 203 12, bind 49 200 12, sendto 44 206 45, sendmsg 46 211, sendmmsg 307 269",
    PROGRAMS: "fork 57 -, vfork 58 -, clone 56 220, clone3 435 435, execve 59 221, execveat 322 281",
    SIGNALS: (
        "kill 62 129 0, tkill 200 130 0, tgkill 234 131 0, rt_sigqueueinfo 129 138 0, "
        "rt_tgsigqueueinfo 297 240 0, pidfd_send_signal 424 424, pidfd_getfd 438 438, ptrace 101 117, "
        "process_vm_writev 311 271 0, process_madvise 440 440, prlimit64 302 261 0, setpriority 141 140 1, "
        "sched_setparam 142 118 0, sched_setscheduler 144 119 0, sched_setaffinity 203 122 0, "
        "sched_setattr 314 274 0, ioprio_set 251 30 1"
    ),
    SYSTEM: (
        "ioctl 16 29, prctl 157 167, io_uring_setup 425 425, shmget 29 194, semget 64 190, msgget 68 186, "
        "mq_open 240 180, mq_unlink 241 181, add_key 248 217, request_key 249 218, keyctl 250 219, "
        "settimeofday 164 170, clock_settime 227 112, adjtimex 159 171, clock_adjtime 305 266, "
        "sethostname 170 161, setdomainname 171 162, reboot 169 142, swapon 167 224, swapoff 168 225, "
        "mount 165 40, umount2 166 39, pivot_root 155 41, move_mount 429 429, fsopen 430 430, "
        "fspick 433 433, mount_setattr 442 442, open_tree_attr 467 467, open_by_handle_at 304 265, "
        "acct 163 89, quotactl 179 60, quotactl_fd 443 443, syslog 103 116, vhangup 153 58, bpf 321 280, "
        "init_module 175 105, finit_module 313 273, delete_module 176 106, kexec_load 246 104, "
        "kexec_file_load 320 294, iopl 172 -, ioperm 173 -"
    ),
}
_LAST_KNOWN = 469  # a later one fails as it would on an older kernel

_LOAD, _EQUALS, _EXCEEDS, _HAS_BITS, _RETURN = 0x20, 0x15, 0x25, 0x45, 0x06
_ALLOW, _REPORT, _FAIL = 0x7FFF0000, 0x7FC00000, 0x50000
_ANY = 0xFFFFFFFF
# These are reported only if that argument has one of those bits, or is one of those values.
_WITH_BITS = {
    "open": (1, WRITING),
    "openat": (2, WRITING),
    "sendto": (4, _ANY),
    **dict.fromkeys(("shmget", "semget", "msgget"), (0, _ANY)),  # 0 is the key of a private one
    **dict.fromkeys(("prlimit64", "sched_setparam", "sched_setscheduler"), (0, _ANY)),  # 0 is the caller
    **dict.fromkeys(("sched_setaffinity", "sched_setattr"), (0, _ANY)),
    **dict.fromkeys(("setpriority", "ioprio_set"), (1, _ANY)),
}
_WITH_VALUES = {
    "ioctl": (1, (0x5412, 0x40086602, 0x401C5820)),  # they type on a terminal, or set a file's flags
    "prctl": (0, (4, 0x59616D61)),  # they would hide the process from its supervisor
}


class Processor(NamedTuple):
    column: int
    mark: int  # by which the kernel names it
    seccomp: int  # that call's number


PROCESSORS = {"x86_64": Processor(0, 0xC000003E, 317), "aarch64": Processor(1, 0xC00000B7, 277)}


class SystemCall(NamedTuple):
    name: str
    effect: str
    places: list[int | None]  # of its target, among its arguments


FOREIGN = SystemCall("a call of another processor's", SYSTEM, [])


def calls_of(processor: Processor) -> dict[int, SystemCall]:
    calls = {}
    for effect, rows in _TABLE.items():
        for name, *fields in map(str.split, rows.split(",")):
            if (number := fields[processor.column]) != "-":
                places = [None if it == "-" else int(it) for it in "".join(fields[2:])]
                calls[int(number)] = SystemCall(name, effect, places)
    return calls


def is_reported(name: str, arguments: Sequence[int]) -> bool:
    """What the filter decides, for a process that has none."""
    if name in _WITH_BITS:
        place, bits = _WITH_BITS[name]
        return bool(arguments[place] & bits)
    if name in _WITH_VALUES:
        place, values = _WITH_VALUES[name]
        return arguments[place] & _ANY in values
    return not (name == "clone" and arguments[0] & NEW_THREAD)


def filter_for(processor: Processor) -> bytes:
    steps = [
        _step(_LOAD, 4),
        _step(_EQUALS, processor.mark, 1, 0),
        _step(_RETURN, _REPORT),
        _step(_LOAD, 0),
        _step(_EXCEEDS, _LAST_KNOWN, 0, 1),
        _step(_RETURN, _FAIL | errno.ENOSYS),
    ]
    for number, call in calls_of(processor).items():
        own = list(_steps_for(call.name))
        steps += [_step(_EQUALS, number, 0, len(own)), *own]
    return b"".join([*steps, _step(_RETURN, _ALLOW)])


def _steps_for(name: str) -> Iterator[bytes]:
    if name in _WITH_BITS:
        place, bits = _WITH_BITS[name]
        yield from (_load(place), _step(_HAS_BITS, bits, 1, 0), _step(_RETURN, _ALLOW))
    elif name in _WITH_VALUES:
        place, values = _WITH_VALUES[name]
        yield _load(place)
        yield from (_step(_EQUALS, value, len(values) - at, 0) for at, value in enumerate(values))
        yield _step(_RETURN, _ALLOW)
    elif name == "clone":
        yield from (_load(0), _step(_HAS_BITS, NEW_THREAD, 0, 1), _step(_RETURN, _ALLOW))
    elif name == "sendmsg":
        yield from (_load(2), _step(_EQUALS, HANDING_OVER, 0, 1), _step(_RETURN, _ALLOW))
    yield _step(_RETURN, _REPORT)


def _load(argument: int) -> bytes:
    """Its low half."""
    return _step(_LOAD, 16 + 8 * argument)


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)
