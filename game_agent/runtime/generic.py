"""`Generic`, for modules that load late. Python's own looks up `typing`, which by then may be the game's."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Generic as Generic
else:

    class Generic:
        def __class_getitem__(cls, parameters):
            return cls
