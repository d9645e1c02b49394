import pytest

from support.dap import Editor


@pytest.fixture
def open_editor(tmp_path):
    editors = []

    def open_one(folder=tmp_path, **options):
        editors.append(Editor(folder, **options))
        return editors[-1]

    yield open_one
    for editor in editors:
        editor.close()


@pytest.fixture
def editor(open_editor):
    return open_editor()
