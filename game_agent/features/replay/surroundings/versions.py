"""What a run depends on and a recording does not hold: Python, the system, and the libraries."""

import _locale  # `locale` takes a millisecond to import
import os
import sys
from contextlib import suppress

LIBRARY_NOTE = "library"  # [the name that is imported, the distribution and its version]


def text_encoding() -> str:
    """What `open` takes if it is given none."""
    return "utf-8" if sys.flags.utf8_mode else str(_locale.getencoding()).lower()


class Libraries:
    """From the names of folders alone: `importlib.metadata` takes 30 ms to import, and more to answer."""

    def __init__(self) -> None:
        self._by_folder: dict[str, list[str]] = {}
        self._top_names: dict[str, list[str]] = {}

    def version_of(self, module: str) -> str:
        """Such as "pygame_ce 2.5.2". Empty if no installer has left a record of it."""
        if module in sys.stdlib_module_names:
            return ""
        records = [record for folder in list(sys.path) for record in self._records_in(str(folder))]
        named = (it for it in records if _name_of(it).split(" ")[0].lower() == module.lower())
        owning = (it for it in records if module in self._modules_of(it))
        return _name_of(next(named, "") or next(owning, ""))

    def _records_in(self, folder: str) -> list[str]:
        if folder not in self._by_folder:
            self._by_folder[folder] = []
            with suppress(OSError, ValueError):
                names = sorted(it for it in os.listdir(folder) if it.endswith((".dist-info", ".egg-info")))
                self._by_folder[folder] = [os.path.join(folder, name) for name in names]
        return self._by_folder[folder]

    def _modules_of(self, record: str) -> list[str]:
        if record not in self._top_names:
            self._top_names[record] = [_name_of(record).split(" ")[0].partition("_")[0]]  # as pygame_ce
            with suppress(OSError, ValueError), open(os.path.join(record, "top_level.txt"), "rb") as file:
                self._top_names[record] = file.read().decode().split()
        return self._top_names[record]


def _name_of(record: str) -> str:
    return " ".join(os.path.splitext(os.path.basename(record))[0].split("-")[:2])
