"""A small blocking client of the Debug Adapter Protocol, for `hitstop dap` and debugpy's adapter alike.

with Client(HITSTOP) as client:
    client.launch({"program": "game.py"}, {"game.py": [{"line": 12, "condition": "hp < 0"}]})
    thread = client.wait_for("stopped")["threadId"]
    client.request("next", threadId=thread)
"""

import itertools
import json
import queue
import subprocess
import sys
import threading
from contextlib import suppress

HITSTOP = [sys.executable, "-m", "hitstop.debugger_host", "dap"]
DEBUGPY = [sys.executable, "-m", "debugpy.adapter"]
PATIENCE = 60


class Refused(Exception):
    """The adapter answered with an error."""


class Client:
    def __init__(self, command, *, patience=PATIENCE, **popen):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **popen)
        self.patience = patience
        self.messages = []  # all that have been read, in order
        self.capabilities = {}
        self.breakpoints = {}  # what `launch` was told of them, by path
        self._unclaimed = []  # those that nobody has waited for yet
        self._incoming = queue.SimpleQueue()
        self._numbers = itertools.count(1)
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def _read(self):
        try:
            with self.process.stdout as stream:
                while header := stream.readline():
                    name, _, length = header.partition(b": ")
                    if name != b"Content-Length" or stream.readline() != b"\r\n":
                        raise ValueError(f"the adapter wrote something that is not DAP: {header!r}")
                    self._incoming.put(json.loads(stream.read(int(length))))
            raise EOFError("the adapter has closed its output")
        except (ValueError, EOFError) as error:
            self._incoming.put(error)

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send_message(self, message):
        number = next(self._numbers)
        body = json.dumps({"seq": number, **message}).encode()
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        return number

    def send(self, command, /, **arguments):
        """Returns the number that `response` takes."""
        return self.send_message({"type": "request", "command": command, "arguments": arguments})

    def on_message(self, message):
        """Sees each message as it is read."""
        self.messages.append(message)

    def take(self, wanted):
        """The oldest message that `wanted` accepts and that nobody has taken."""
        for index, message in enumerate(self._unclaimed):
            if wanted(message):
                return self._unclaimed.pop(index)
        while True:
            try:
                message = self._incoming.get(timeout=self.patience)
            except queue.Empty:
                raise TimeoutError(f"nothing came after {self.messages[-6:]}") from None
            if isinstance(message, Exception):
                self._incoming.put(message)
                raise type(message)(f"{message}, after {self.messages[-6:]}")
            self.on_message(message)
            if wanted(message):
                return message
            self._unclaimed.append(message)

    def response(self, number):
        """The body. Raises Refused."""
        response = self.take(lambda message: message.get("request_seq") == number)
        if not response["success"]:
            raise Refused(response.get("message", ""))
        return response.get("body", {})

    def request(self, command, /, **arguments):
        return self.response(self.send(command, **arguments))

    def event(self, *names, where=lambda body: True):
        """The next event with one of these names, as a whole message."""
        return self.take(lambda message: message.get("event") in names and where(message.get("body", {})))

    def wait_for(self, *names, where=lambda body: True):
        """The body of that event."""
        return self.event(*names, where=where).get("body", {})

    def initialize(self, **arguments):
        defaults = {
            "adapterID": "python",
            "pathFormat": "path",
            "linesStartAt1": True,
            "columnsStartAt1": True,
        }
        self.capabilities = self.request("initialize", **defaults | arguments)

    def set_breakpoints(self, path, points):
        """Each is a line number or a SourceBreakpoint."""
        points = [{"line": each} if isinstance(each, int) else each for each in points]
        return self.request("setBreakpoints", source={"path": str(path)}, breakpoints=points)["breakpoints"]

    def launch(self, configuration, breakpoints=None, *, functions=(), filters=(), request="launch"):
        """From `initialize` until the game runs, in the order that editors use."""
        if not self.capabilities:
            self.initialize()
        launching = self.send(request, **{"console": "internalConsole"} | configuration)
        answer = self.take(
            lambda message: (
                message.get("event") == "initialized"
                or (message.get("request_seq") == launching and not message["success"])
            )
        )
        if answer["type"] == "response":
            raise Refused(answer.get("message", ""))
        for path, points in (breakpoints or {}).items():
            self.breakpoints[path] = self.set_breakpoints(path, points)
        if functions:
            self.request("setFunctionBreakpoints", breakpoints=[{"name": name} for name in functions])
        self.request("setExceptionBreakpoints", filters=list(filters))
        self.request("configurationDone")
        self.response(launching)

    def look(self, thread):
        """What an editor asks for at each stop: the frames, and the variables of the first scope."""
        frames = self.request("stackTrace", threadId=thread)["stackFrames"]
        scope = self.request("scopes", frameId=frames[0]["id"])["scopes"][0]
        return frames, self.request("variables", variablesReference=scope["variablesReference"])["variables"]

    def output(self, *categories):
        """What has been read so far of these categories."""
        bodies = (message["body"] for message in self.messages if message.get("event") == "output")
        return "".join(body["output"] for body in bodies if body.get("category") in categories)

    def close(self):
        """Ends a game that was launched, and then the adapter. Returns the adapter's exit code."""
        with suppress(OSError, ValueError, EOFError, Refused):
            self.request("disconnect")
        with suppress(OSError):
            self.process.stdin.close()
        try:
            return self.process.wait(self.patience)
        finally:
            self.process.kill()
