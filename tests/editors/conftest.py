def pytest_configure(config):
    config.addinivalue_line("markers", "editor: drives real VS Code; `dev.py vscode-test` runs it")


def pytest_ignore_collect(collection_path, config):
    """These need Node.js and Chromium, so only `-m editor` asks for them."""
    return config.option.markexpr != "editor" or collection_path.is_dir() or None
