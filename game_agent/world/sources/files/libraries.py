"""Parts of the standard library that reach the disk past its doors, or that remember what they found."""

import os
import sys
from functools import partial
from importlib._bootstrap_external import _get_supported_file_loaders  # type: ignore[attr-defined]
from importlib.machinery import FileFinder
from types import BuiltinFunctionType
from typing import Any

from ...gate import gate
from ...looks import real_call
from ...source import Call, Nature, Source
from ..kinds import after_library, nothing
from .disk import Disk


def declare(disk: Disk) -> None:
    gate.patcher.after_import("tempfile", _declare_temporary_names)
    after_library("pkgutil", partial(_declare_finders, disk))
    gate.patcher.after_import("glob", _catch_up_in_glob)


def _declare_temporary_names(tempfile: Any) -> None:
    """It keeps its generator and its folder, and the agent may have made it choose them."""
    if not hasattr(tempfile, "_RandomNameSequence"):  # it is a file of the game's
        return
    gate.declare(
        tempfile._RandomNameSequence, "__next__", Source("a temporary name", Nature.STREAM, look=real_call)
    )

    def first_folder(last: object, call: Call) -> Any:
        return tempfile.tempdir or tempfile._candidate_tempdir_list()[0]  # the real call writes there

    folder = Source("tempfile.gettempdir", key=lambda: None, spare=first_folder)
    gate.declare(tempfile, "_gettempdir", folder)
    for method in vars(tempfile._TemporaryFileCloser).values():
        if [each.__name__ for each in getattr(method, "__defaults__", None) or () if callable(each)] == [
            "unlink"
        ]:
            defaults = method.__defaults__
            method.__defaults__ = tuple(os.unlink if callable(each) else each for each in defaults)
            gate.patcher.on_undo(partial(setattr, method, "__defaults__", defaults))


def _declare_finders(disk: Disk, pkgutil: Any) -> None:
    """`iter_modules` and `runpy` ask the import system whether a path is a folder, past the gate."""
    is_folder = Source("a folder of modules", key=disk.key, spare=nothing, look=nothing)

    def get_importer(plain: Call, /, path_item: Any) -> Any:
        finder = plain(path_item)
        if not isinstance(path_item, str) or not gate.lane_behind(sys._getframe(2)):
            return finder
        was_folder = gate.read(is_folder, lambda _: type(finder) is FileFinder, disk.path_of(path_item))
        if was_folder and finder is None:
            return FileFinder(path_item, *_get_supported_file_loaders())
        return None if was_folder is False and type(finder) is FileFinder else finder

    gate.patcher.wrap(pkgutil, "get_importer", get_importer)


def _catch_up_in_glob(glob: Any) -> None:
    if sys.version_info[:2] == (3, 13):  # whose classes hold these functions themselves
        for kind in (getattr(glob, name) for name in ("_Globber", "_StringGlobber") if hasattr(glob, name)):
            for name in ("lstat", "scandir"):
                if type(getattr(kind, name, None)) is BuiltinFunctionType:
                    gate.patcher.replace(kind, name, staticmethod(getattr(os, name)))
