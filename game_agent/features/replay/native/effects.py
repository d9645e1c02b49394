"""What native code can do to the outside, to judge by its file. What is not known counts as an effect."""

import re
from collections.abc import Sequence

from ....runtime.binaries import imports_of
from .harmless import is_harmless

NETWORK, FILES, SIGNALS, SOUND = "use the network", "change files", "signal a program", "make a sound"
PROGRAMS, SYSTEM, DESKTOP, DEVICES = "start a program", "change the system", "use the desktop", "use a device"
SERVICES = "ask a service of the system's"  # which the C library and SDL do by themselves, and can do without
REFUSABLE = NETWORK, PROGRAMS, SIGNALS, SYSTEM, DESKTOP, FILES, SOUND, DEVICES, SERVICES  # by a supervisor
UNKNOWN = "do what is not known to be harmless"
_FUNCTIONS = {
    DESKTOP: (  # first, since the kernel cannot tell these from what an engine does for its hidden window
        "XTest.*|xcb_test_.*|X(SendEvent|WarpPointer|Map(Window|Raised)|Grab.*|SetSelectionOwner|Bell)|"
        "(dbus_bus|g_bus|sd_bus)_(get|open|default).*|notify_notification_show"
    ),
    NETWORK: "connect|listen|send|sendto|sendm?msg|getaddrinfo|gethostbyname2?(_r)?",
    PROGRAMS: (
        "w?system|w?popen|v?fork|forkpty|w?(exec|spawn)[lv]p?e?|posix_spawnp?|CreateProcess.*|ShellExecute.*|"
        "WinExec|SDL_OpenURL"
    ),
    SIGNALS: "kill|killpg|SendInput|keybd_event|mouse_event",
    SOUND: "(Message)?Beep|(snd)?PlaySound|mciSend.*|(wave|midi)OutOpen|SDL_OpenAudio.*",
    SYSTEM: (
        "v?syslog|Reg(Create|Set|Delete).*|shm_open|[lf]?ch(mod|own)(at)?|[lf]?utime(s|ns|nsat)?|[lf]?setxattr|"
        "EmptyClipboard|SetClipboardData"
    ),
    "load other libraries": "dlm?open|LoadLibrary",
}
_ON_FILES = (  # just those that Landlock refuses
    "w?(f|fre|s|fs)?open(at)?|w?creat|w?unlink(at)?|w?remove|w?rename(at2?)?|w?(mk|rm)dir(at)?|truncate|"
    "(sym)?link(at)?|mko?stemps?|mkdtemp|(Create|Delete|Move|Copy|Replace)File2?|Nt(Create|Open)File|"
    "(Create|Remove)Directory|WritePrivateProfile.*|SDL_(RW|IO)FromFile|"
    r"Z.*(basic_(filebuf|o?fstream)|filesystem).*|\?.*_Fiopen.*"  # of C++
)
_SPELLINGS = "_*({})(64)?(_2|_s|_chk|Ex)?[AW]?"
# They do nothing unasked, so each function of theirs is judged by its name.
_SYSTEM_LIBRARIES = (
    r"(?i)(lib)?(c|m|dl|rt|util|pthread|ld|ld64|gcc_s|(std)?c\+\+(abi)?|g?omp|z|System|python( dll|\d*t?)|"
    r"(E|Open)?GL(U|ESv2|32|U32)?|X11|SDL[23]|(kernel|user|gdi|shell|advapi)32|shcore|dwmapi|winmm|ntdll|"
    r"bcrypt(primitives)?|msvcrt|ucrtbase|(vcruntime|vcomp|msvcp)\w+|api-ms-win)(-.*)?"
)


def name_of_library(path: str) -> str:
    return re.split(r"[/\\]", path)[-1].partition(".")[0]


def is_of_system(library: str) -> bool:
    return bool(re.fullmatch(_SYSTEM_LIBRARIES, name_of_library(library)))


def effect_of_functions(names: Sequence[str]) -> str:
    """Such as "use the network (connect)". Empty if they have none, and FILES only if they have no other."""
    for effect, pattern in _FUNCTIONS.items():
        for name in filter(re.compile(_SPELLINGS.format(pattern)).fullmatch, names):
            return f"{effect} ({name})"
    on_files = list(filter(re.compile(_SPELLINGS.format(_ON_FILES)).fullmatch, names))
    if unknown := [name for name in names if name not in on_files and not is_harmless(name)]:
        return f"{UNKNOWN} ({unknown[0]})"
    return f"{FILES} ({on_files[0]})" if on_files else ""


def effect_of_library(path: str) -> str:
    try:
        with open(path, "rb") as file:
            imports = imports_of(file.read())
    except OSError:
        imports = None
    if not imports:
        return "do anything, for all that is known of it"
    others = [f"do whatever {name_of_library(it)} does" for it in imports.libraries if not is_of_system(it)]
    if (own := effect_of_functions(imports.functions)) and not own.startswith((FILES, UNKNOWN)):
        return own
    return others[0] if others else f"{UNKNOWN} (a system call of its own)" if imports.calls_system else own
