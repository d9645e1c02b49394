"""Says what pip needs to build ENet, if there is no wheel of it for the Python that runs this script.

It runs before anything is installed, so it imports nothing of ours.
"""

import platform
import sys
import sysconfig

_NEWEST_PYTHON = (3, 14)  # of pyenet-vladfi 1.3.20's wheels
_PLATFORMS = ("linux-aarch64", "linux-x86_64", "macosx-arm64", "win-amd64", "win32")
_COMPILERS = {
    "macosx": "Apple's command line tools, from `xcode-select --install`",
    "win": "Microsoft's C++ Build Tools",
}
_ANY_COMPILER = "a C compiler and Python's headers, such as Debian's gcc and python3-dev"


def needs_of_enet(version: tuple[int, ...], system: str, machine: str, is_free_threaded: bool) -> str:
    """Empty where there is a wheel. `system` is from `sysconfig.get_platform`."""
    family = system.partition("-")[0].removesuffix("32")
    if family == "macosx":  # one Python may serve both processors
        system = f"macosx-{machine}"
    if version[:2] <= _NEWEST_PYTHON and system in _PLATFORMS and not is_free_threaded:
        return ""
    python = f"{'free-threaded ' * is_free_threaded}Python {version[0]}.{version[1]}"
    needs = _COMPILERS.get(family, _ANY_COMPILER)
    return f"ENet has no wheel for {python} on {system}, so pip builds it. That needs {needs}."


if __name__ == "__main__":
    has_no_gil = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
    if said := needs_of_enet(sys.version_info[:2], sysconfig.get_platform(), platform.machine(), has_no_gil):
        print(said)
