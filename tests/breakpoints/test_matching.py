from dataclasses import dataclass

import pytest

from hitstop.breakpoints.matching import AmbiguousCase, Spellings, ends_with, match_path, split_path


@dataclass(frozen=True)
class File:
    root: str
    name: str

    @property
    def spellings(self):
        return Spellings((split_path(f"{self.root}/{self.name}"),), split_path(self.name), "lib" in self.root)


OWN = [File("/srv/game", name) for name in ("player.py", "foes/player.py", "Boss.py", "a/Map.py", "b/MAP.py")]
LIBRARY = [File("/usr/lib", "pyglet/media/player.py"), File("/usr/lib", "pygame/sprite.py")]
UNLOADED = ["mods/player.py"]


def matches(path):
    def in_project(tail):
        return any(ends_with(split_path(name), tail) for name in [*UNLOADED, *(file.name for file in OWN)])

    return [file.name for file in match_path(path, OWN + LIBRARY, in_project)]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("player.py", ["player.py", "foes/player.py"]),
        ("game/player.py", ["player.py"]),
        (r".\foes\player.py", ["foes/player.py"]),
        ("layer.py", []),
        ("other/player.py", []),
        (r"D:\work\foes\player.py", ["foes/player.py"]),
        (r"D:\work\player.py", ["player.py"]),
        (r"D:\work\mods\player.py", []),
        ("boss.PY", ["Boss.py"]),
        ("Map.py", ["a/Map.py"]),
        ("media/player.py", ["pyglet/media/player.py"]),
        ("sprite.py", ["pygame/sprite.py"]),
        (r"C:\Python\Lib\pygame\sprite.py", ["pygame/sprite.py"]),
    ],
)
def test_which_files_a_path_means(path, expected):
    assert matches(path) == expected


def test_another_letter_case_must_match_only_one():
    with pytest.raises(AmbiguousCase, match=r"a/Map\.py and b/MAP\.py"):
        matches("map.py")
