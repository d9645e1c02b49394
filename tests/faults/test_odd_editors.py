"""An editor whose messages Python's `json` takes, and others' would not."""

import pytest

from hitstop.debugger_host.dap.framing import Decoder


@pytest.mark.parametrize("number", [b"NaN", b"-Infinity", b"1e999"])
def test_a_number_that_json_cannot_repeat_is_refused(number):
    body = b'{"seq": %s}' % number
    (found,) = Decoder().feed(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    assert "not a finite number" in found.reason
