"""Bad requests, and what reaches stdout."""

import pytest
from jsonschema import ValidationError

from benchmarks.dap_client import Refused
from support.dap import check_schema


def refusal(editor, command, /, **arguments):
    with pytest.raises(Refused) as caught:
        editor.response(editor.send_unchecked(command, **arguments))
    return str(caught.value)


@pytest.mark.parametrize(
    "body", [{"reason": "step", "threadID": 1}, {"reason": "step", "threadId": "1"}, {"threadId": 1}]
)
def test_the_schema_check_can_fail(body):
    event = {"seq": 1, "type": "event", "event": "stopped"}
    check_schema(event | {"body": {"reason": "step", "threadId": 1}})
    with pytest.raises(ValidationError):
        check_schema(event | {"body": body})


def test_bad_requests_get_errors_and_the_adapter_goes_on(editor):
    for data in (b"Content-Length: 3\r\n\r\n{{{", b"hello\r\n\r\n", b"Content-Length: 2\r\n\r\n{}"):
        editor.write(data)
        with pytest.raises(Refused, match=r"JSON|Content-Length|command"):
            editor.response(0)
    with pytest.raises(Refused, match="arguments must be an object"):
        editor.response(editor.send_message({"type": "request", "command": "threads", "arguments": 5}))
    assert "restartFrame" in refusal(editor, "restartFrame")
    assert "launch or attach first" in refusal(editor, "evaluate", expression="1")
    assert "pathFormat" in refusal(editor, "initialize", pathFormat="uri")
    assert editor.start("arena.py", "hurt").landing() == "hurt"
    assert refusal(editor, "stackTrace") == "threadId is missing"
    assert refusal(editor, "stackTrace", threadId="1") == "threadId must be a whole number"
    assert refusal(editor, "next", threadId=99) == "there is no thread 99"
    assert "has had its launch" in refusal(editor, "attach", port=0)
    assert editor.go("next") == "store"


def test_no_wrong_argument_is_a_fault(editor):
    editor.start("arena.py", "hurt").landing()
    reference, frame, source = editor.scope()["variablesReference"], editor.frames[0]["id"], {"path": "x.py"}
    good = {
        "stackTrace": {"threadId": 1, "startFrame": 0, "levels": 1},
        "scopes": {"frameId": frame},
        "variables": {"variablesReference": reference, "start": 0, "count": 1, "filter": "named"},
        "evaluate": {"expression": "1", "frameId": frame, "context": "repl"},
        "completions": {"text": "se", "column": 3, "line": 1, "frameId": frame},
        "setVariable": {"variablesReference": reference, "name": "damage", "value": "1"},
        "setExpression": {"expression": "damage", "value": "1", "frameId": frame},
        "setBreakpoints": {"source": source, "breakpoints": [], "lines": []},
        "setFunctionBreakpoints": {"breakpoints": []},
        "setExceptionBreakpoints": {"filters": [], "filterOptions": []},
        "gotoTargets": {"source": source, "line": 1},
        "source": {"source": source, "sourceReference": 0},
        "dataBreakpointInfo": {"variablesReference": reference, "name": "damage", "frameId": frame},
        "setDataBreakpoints": {"breakpoints": []},
        "exceptionInfo": {"threadId": 1},
        "cancel": {"requestId": 1, "progressId": "1"},
    }
    odd = {"path": "\0\ud800", "line": 0, "name": "\0", "filterId": "\ud800", "dataId": "²"}
    numbers = [
        editor.send_unchecked(command, **arguments | {name: wrong})
        for command, arguments in good.items()
        for name in arguments
        for wrong in (None, -1, 2**70, 2**31 - 1, 1.5, "", "\0\ud800", [None], [odd], odd)
    ]
    for number in numbers:
        editor.take(lambda message, number=number: message.get("request_seq") == number)
    assert editor.go("next") == "store"


def test_what_a_game_writes_stays_text_in_output_events(editor, tmp_path):
    game = tmp_path / "noisy.py"
    game.write_text(r"import os; os.write(1, b'Content-Length: 2\r\n\r\n{}\x1b[2J'); os.write(2, b'oops')")
    assert editor.start(game).landing() == "exit"
    assert editor.output("stdout") == "Content-Length: 2\n\n{}\\x1b[2J"
    assert editor.output("stderr") == "oops"


def test_a_response_comes_before_the_events_that_it_causes(editor):
    editor.start("arena.py", "hurt").landing()
    start = len(editor.messages)
    editor.go("next")
    order = [each.get("event") or each["command"] for each in editor.messages[start:]]
    assert order == ["next", "continued", "stopped", "stackTrace"]
