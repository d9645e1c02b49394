"""The moment that the user is looking at."""

from dataclasses import dataclass


@dataclass
class Viewpoint:
    """Kept in `debugger.state(Viewpoint)`. Whoever sets it emits `Changed(Topic.VIEWPOINT)`."""

    tick: int | None = None  # of the snapshot that `rewind` shows; None for the present
