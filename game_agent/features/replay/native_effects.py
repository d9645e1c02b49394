"""What native code can do to the outside, to judge by the functions and libraries that it uses."""

import re
from collections.abc import Sequence

from ...runtime.binaries import imports_of

NETWORK, FILES, SIGNALS = "use the network", "change files", "signal a program"
_FUNCTIONS = {
    NETWORK: "connect|listen|send|sendto|sendm?msg|getaddrinfo|gethostbyname2?(_r)?",
    "start a program": (
        "w?system|w?popen|v?fork|forkpty|w?(exec|spawn)[lv]p?e?|posix_spawnp?|CreateProcess.*|ShellExecute.*|"
        "WinExec|SDL_OpenURL"
    ),
    SIGNALS: "kill|killpg|SendInput|keybd_event|mouse_event",
    "make a sound": "(Message)?Beep|(snd)?PlaySound|mciSend.*|(wave|midi)OutOpen|SDL_OpenAudio.*",
    "change the system": (
        "v?syslog|Reg(Create|Set|Delete).*|shm_open|[lf]?ch(mod|own)(at)?|[lf]?utime(s|ns|nsat)?|[lf]?setxattr"
    ),
    "load other libraries": "dlm?open|LoadLibrary",
    FILES: (  # just those that Landlock refuses
        "w?(f|fre|s|fs)?open(at)?|w?creat|w?unlink(at)?|w?remove|w?rename(at2?)?|w?(mk|rm)dir(at)?|truncate|"
        "(sym)?link(at)?|mko?stemps?|mkdtemp|(Create|Delete|Move|Copy|Replace)File2?|Nt(Create|Open)File|"
        "(Create|Remove)Directory|WritePrivateProfile.*|SDL_(RW|IO)FromFile|"
        r"Z.*(basic_(filebuf|o?fstream)|filesystem).*|\?.*_Fiopen.*"  # of C++
    ),
}
_SPELLINGS = "_*({})(64)?(_2|_s|_chk|Ex)?[AW]?"
# They do nothing unasked, and each effect of theirs that a game is likely to ask for is listed above.
_SYSTEM_LIBRARIES = (
    r"(?i)(lib)?(c|m|dl|rt|util|pthread|ld|ld64|gcc_s|(std)?c\+\+(abi)?|g?omp|z|System|python( dll|\d*t?)|"
    r"(E|Open)?GL(U|ESv2|32|U32)?|X11|SDL[23]|(kernel|user|gdi|shell|advapi)32|shcore|dwmapi|winmm|ntdll|"
    r"bcrypt(primitives)?|msvcrt|ucrtbase|(vcruntime|vcomp|msvcp)\w+|api-ms-win)(-.*)?"
)


def name_of_library(path: str) -> str:
    return re.split(r"[/\\]", path)[-1].partition(".")[0]


def is_of_system(library: str) -> bool:
    return bool(re.fullmatch(_SYSTEM_LIBRARIES, name_of_library(library)))


def effect_of_functions(names: Sequence[str], *, are_files_safe: bool) -> str:
    """Such as "use the network (connect)". Empty if they have none."""
    for effect, pattern in _FUNCTIONS.items():
        if not (effect == FILES and are_files_safe):
            for name in filter(re.compile(_SPELLINGS.format(pattern)).fullmatch, names):
                return f"{effect} ({name})"
    return ""


def effect_of_library(path: str, *, are_files_safe: bool) -> str:
    try:
        with open(path, "rb") as file:
            imports = imports_of(file.read())
    except OSError:
        imports = None
    if not imports:
        return "do anything, for all that is known of it"
    others = [f"do whatever {name_of_library(it)} does" for it in imports.libraries if not is_of_system(it)]
    return effect_of_functions(imports.functions, are_files_safe=are_files_safe) or next(iter(others), "")
