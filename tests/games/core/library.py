import json


def hook(entry):
    return entry  # @hook


def load():
    text = json.dumps({"hp": 3})  # @dumps
    data = json.loads(text, object_hook=hook)  # @loads
    return data  # @loaded


load()
