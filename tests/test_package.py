"""What a user installs."""

import ast
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import packages_distributions

import pytest

from hitstop.debugger_host.backends.wheels import needs_of_enet
from support.source import PACKAGES, PYPROJECT, ROOT


def test_the_wheel_holds_every_module_under_one_name(tmp_path):
    for name in (*PACKAGES, "tests", "benchmarks"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-P", "-c", build], cwd=tmp_path, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        shipped = {name for name in wheel.namelist() if name.endswith(".py")}
    modules = (path.relative_to(ROOT) for name in PACKAGES for path in (ROOT / name).rglob("*.py"))
    assert shipped == {f"hitstop/{path.as_posix()}" for path in modules}


def distribution_names(requirements):
    return {re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", each)[0]).lower() for each in requirements}


def imported_distributions(paths):
    modules = set()
    for path in paths:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
    third_party = {name.partition(".")[0] for name in modules} - {"hitstop", *sys.stdlib_module_names}
    providers = packages_distributions()
    return distribution_names(providers.get(name, [name])[0] for name in third_party)


def test_the_dependencies_are_exactly_what_the_source_imports():
    demo = set((ROOT / "demo").rglob("*.py"))
    hooks = set((ROOT / "game_agent").rglob("hook-*.py"))  # only PyInstaller itself runs these
    rest = {path for name in PACKAGES for path in (ROOT / name).rglob("*.py")} - demo - hooks
    declared = distribution_names(PYPROJECT["project"]["dependencies"])
    assert imported_distributions(rest) | {"pip"} == declared  # which it runs
    assert imported_distributions(hooks) - declared == {"pyinstaller"}
    for_the_demo = distribution_names(PYPROJECT["project"]["optional-dependencies"]["demo"])
    assert imported_distributions(demo) - declared == for_the_demo


@pytest.mark.parametrize(
    ("python", "needs"),
    [
        (((3, 14), "linux-x86_64", "x86_64", False), None),
        (((3, 11), "win32", "AMD64", False), None),
        (((3, 13), "win-amd64", "ARM64", False), None),  # emulated
        (((3, 13), "macosx-10.13-universal2", "arm64", False), None),
        (((3, 13), "macosx-10.13-universal2", "x86_64", False), "3.13 on macosx-x86_64.*xcode-select"),
        (((3, 13), "win-arm64", "ARM64", False), "3.13 on win-arm64.*Build Tools"),
        (((3, 15), "win32", "AMD64", False), "3.15 on win32.*Build Tools"),
        (((3, 14), "linux-aarch64", "aarch64", True), "free-threaded Python 3.14.*C compiler"),
    ],
)
def test_an_install_says_what_it_needs_where_enet_has_no_wheel(python, needs):
    assert re.search(needs or "^$", needs_of_enet(*python))
