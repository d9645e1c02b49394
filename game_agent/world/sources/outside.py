"""The sources by which a game meets the machine, the user's terminal and other programs."""

from . import (
    dates,
    loops,
    machine,
    network,
    pipes,
    polling,
    pools,
    programs,
    registry,
    signals,
    terminal,
    tls,
    workers,
)


def declare() -> None:
    for part in (dates, machine, terminal, pipes, polling, network, tls, programs, registry):
        part.declare()
    for part in (workers, pools, signals, loops):
        part.declare()
