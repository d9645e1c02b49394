import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from hitstop.protocol.errors import LocalError
from hitstop.protocol.key import key_path, load_key


@pytest.fixture
def key_file(monkeypatch, tmp_path):
    monkeypatch.delenv("HITSTOP_KEY")
    monkeypatch.setenv("HOME", str(tmp_path))  # for macOS
    return key_path()


def test_the_file_is_made_once_and_only_its_owner_can_read_it(key_file):
    with ThreadPoolExecutor(8) as pool:
        keys = set(pool.map(lambda _: load_key(), range(8)))
    assert keys == {key_file.read_text().strip()}
    assert list(key_file.parent.iterdir()) == [key_file]
    assert sys.platform == "win32" or key_file.stat().st_mode & 0o777 == 0o600  # there its folder decides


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
