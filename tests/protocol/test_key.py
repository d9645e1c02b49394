import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from hitstop.protocol.errors import LocalError
from hitstop.protocol.key import key_path, load_key


@pytest.fixture
def key_file(monkeypatch):
    monkeypatch.delenv("HITSTOP_KEY")
    if sys.platform != "linux":
        pytest.skip("only Linux lets a test move the per-user folder")
    return key_path()


def test_the_file_is_made_once_and_only_its_owner_can_read_it(key_file):
    with ThreadPoolExecutor(8) as pool:
        keys = set(pool.map(lambda _: load_key(), range(8)))
    assert keys == {key_file.read_text().strip()}
    assert (key_file.stat().st_mode & 0o777, list(key_file.parent.iterdir())) == (0o600, [key_file])


def test_a_file_saved_on_windows_is_the_same_key(key_file):
    key_file.parent.mkdir(parents=True)
    key_file.write_bytes(b"\xef\xbb\xbf" + b"a" * 40 + b"\r\n")
    assert load_key() == "a" * 40


def test_the_variable_is_any_text_of_32_characters(monkeypatch):
    monkeypatch.setenv("HITSTOP_KEY", "猫 " * 16 + "!")
    assert load_key() == "猫 " * 16 + "!"
    monkeypatch.setenv("HITSTOP_KEY", "x" * 31)
    with pytest.raises(LocalError, match="has 31 characters, and needs 32"):
        load_key()
