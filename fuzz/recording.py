"""A recording. The input is read once as a file, and once as chunks that are given true checksums."""

import sys

import atheris

with atheris.instrument_imports(include=["hitstop"]):
    from tests.support.recordings import as_chunks, read_everything


def check(data: bytes) -> None:
    for content in (data, as_chunks(data)):
        read_everything(content)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
