"""An editor for tests. Every message, each way, is checked against the protocol's published schema."""

import json
import os
import subprocess
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from jsonschema import Draft4Validator

from benchmarks.dap_client import DEBUGPY, Client

from .host import GAMES, PATIENCE, hitstop_with, markers
from .needs import need_module

DAP_GAMES = GAMES / "dap"
# After these the adapter answers without the game.
_WAITS = "dap.session._JOIN_SECONDS", "dap.breakpoints._BINDING_SECONDS", "dap.stack._PATIENCE_SECONDS"
PATIENT_HITSTOP = [*hitstop_with(dict.fromkeys(_WAITS, PATIENCE)), "dap"]


@cache
def _definitions():
    """debugpy ships the schema. It allows any further key, which would hide a misspelt one, so close it."""
    need_module("debugpy")
    folder = Path(find_spec("debugpy").origin).parent
    published = json.loads(next(folder.rglob("debugProtocol.json")).read_text("utf-8"))["definitions"]

    def keys(schema):
        if "$ref" in schema:
            return keys(published[schema["$ref"].rpartition("/")[2]])
        return set(schema.get("properties", ())).union(*map(keys, schema.get("allOf", ())))

    def closed(schema):
        if "properties" not in schema:
            return schema
        inner = {name: closed(each) for name, each in schema["properties"].items()}
        return {"additionalProperties": False} | schema | {"properties": inner}

    def with_closed_body(schema):
        if "allOf" not in schema:
            return closed(schema)
        base, own = schema["allOf"]
        inner = {name: closed(each) for name, each in own.get("properties", {}).items()}
        own = own | {"properties": dict.fromkeys(keys(base), {}) | inner, "additionalProperties": False}  # noqa: RUF024
        return {"allOf": [base, own]}

    bases = ("ProtocolMessage", "Request", "Response", "Event")
    configurations = ("LaunchRequestArguments", "AttachRequestArguments")
    definitions = {
        name: each if name in (*bases, *configurations) else with_closed_body(each)
        for name, each in published.items()
    }
    # Its `oneOf` is of two schemas that both take any configuration, so no message could pass.
    return definitions | {"RestartArguments": {"type": "object"}}


@cache
def _validator(name):
    return Draft4Validator({"$ref": f"#/definitions/{name}", "definitions": _definitions()})


def check_schema(message):
    name = message.get("event") or message["command"]
    if name.startswith("hitstop/"):  # our own, of which the schema knows only the envelope
        return _validator(message["type"].title()).validate(message)
    is_error = message.get("success") is False
    kind = "ErrorResponse" if is_error else name[:1].upper() + name[1:] + message["type"].title()
    _validator(kind).validate(message)


class Editor(Client):
    def __init__(self, folder, command=PATIENT_HITSTOP, env=None):
        _definitions()
        super().__init__(command, patience=PATIENCE, cwd=folder, env=env)
        self.folder = folder
        self.is_ours = command != DEBUGPY
        self.script = None
        self.stop = None  # the last `stopped` event's body
        self.children = []

    def send(self, command, /, **arguments):
        check_schema({"seq": 1, "type": "request", "command": command, "arguments": arguments})
        return super().send(command, **arguments)

    def send_unchecked(self, command, /, **arguments):
        return super().send(command, **arguments)

    def on_message(self, message):
        super().on_message(message)
        if self.is_ours:
            check_schema(message)
            assert message["seq"] == len(self.messages)
            assert "a fault in" not in json.dumps(message), message

    def start(self, game, *at, functions=(), filters=(), **configuration):
        """Each of `at` is a marker, or a marker and the rest of a SourceBreakpoint."""
        self.script = DAP_GAMES / game
        configuration = {"program": str(self.script), "cwd": str(self.folder)} | configuration
        configuration = {name: value for name, value in configuration.items() if value is not None}
        self.launch(configuration, {self.script: self.points(*at)}, functions=functions, filters=filters)
        return self

    def points(self, *at):
        pairs = [(each, {}) if isinstance(each, str) else each for each in at]
        return [{"line": self.line(marker)} | rest for marker, rest in pairs]

    def line(self, marker):
        return markers(self.script)[marker]

    def landing(self):
        """The marker of the next stop, `FILE:LINE` if there is none, or "exit"."""
        message = self.event("stopped", "terminated")
        if message["event"] == "terminated":
            return "exit"
        self.stop = message["body"]
        self.thread = self.stop["threadId"]
        self.frames = self.request("stackTrace", threadId=self.thread)["stackFrames"]
        source, line = self.frames[0]["source"], self.frames[0]["line"]
        path = Path(source.get("path", source.get("name")))
        names = {number: name for name, number in markers(path).items()} if path.is_file() else {}
        return names.get(line, f"{path.name}:{line}")

    def go(self, command="continue"):
        self.request(command, threadId=self.thread)
        return self.landing()

    def walk(self, *commands):
        return [self.go(command) for command in commands]

    def evaluate(self, expression, context="watch", frame=0):
        return self.request(
            "evaluate", expression=expression, context=context, frameId=self.frames[frame]["id"]
        )

    def value(self, expression, context="watch", frame=0):
        return self.evaluate(expression, context, frame)["result"]

    def scope(self, index=0, frame=0):
        return self.request("scopes", frameId=self.frames[frame]["id"])["scopes"][index]

    def children_of(self, parent, **paging):
        found = self.request("variables", variablesReference=parent["variablesReference"], **paging)
        return {each["name"]: each for each in found["variables"]}

    def locals(self, frame=0):
        return self.children_of(self.scope(0, frame))

    def bodies(self, event):
        return [message["body"] for message in self.messages if message.get("event") == event]

    def wait_for_output(self, text, category="stdout"):
        while text not in self.output(category):
            self.event("output")

    def spawn(self, command, **popen):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.children.append(subprocess.Popen(command, **{"cwd": self.folder} | pipes | popen))
        return self.children[-1]

    def output(self, *categories):
        return super().output(*categories).replace(os.linesep, "\n")

    def close(self):
        try:
            return super().close()
        finally:
            for child in self.children:
                child.kill()
                child.wait()
