"""Covers a stopped game's window with a picture of its past, and puts back what was there."""

from collections.abc import Callable

from ....protocol.messages.pictures import Band
from ...engines.canvas import Canvas, Screenshot
from ...engines.pictures import pixel
from ...engines.services import EngineServices
from ...runtime.faults import safely
from ...world.clocks import true_time
from .bands import Incoming, scaled
from .font import ROW_HEIGHT, render

_BORDER = 4
_MARK, _BLACK = pixel(0xD7AFFF), pixel(0)  # the first is the colour of the past in the terminal UI too
_REFRESH_SECONDS = 0.5  # the desktop may have wiped the window, or resized it
_NO_CANVAS = "the game's window cannot show the past with this engine and desktop; the Picture pane does"
_UNREADABLE = "the game's window shows the past only while it is on the screen, in true colour"


class Cover:
    def __init__(self, find_canvas: Callable[[], Canvas | None], services: EngineServices) -> None:
        self._find_canvas, self._services = find_canvas, services
        self._incoming = Incoming()
        self._label = ""
        self._past: Screenshot | None = None
        self._covered: tuple[Canvas, Screenshot] | None = None  # with what it showed
        self._drawn: Screenshot | None = None
        self._drawn_at = 0.0

    def own_picture(self) -> Screenshot | None:
        """The last one that the game has shown."""
        if self._covered:
            return self._covered[1]
        return safely(canvas.read) if (canvas := self._find_canvas()) else None

    def take(self, band: Band) -> None:
        self._incoming.take(band)

    def show(self, label: str, is_blank: bool) -> None:
        if label:
            self._label, self._past, self._drawn = label, None if is_blank else self._incoming.whole, None
            self._draw()
        else:
            self.lift()

    def refresh(self) -> None:
        if self._label and true_time() > self._drawn_at + _REFRESH_SECONDS:
            self._draw()

    def lift(self) -> None:
        covered, self._incoming = self._covered, Incoming()
        self._label, self._past, self._covered, self._drawn = "", None, None, None
        if covered:
            canvas, own = covered
            if (size := canvas.size()) != (own.width, own.height) and all(size):
                canvas.write(Screenshot(*size, _BLACK * (size[0] * size[1])))
            canvas.write(own)

    def _draw(self) -> None:
        self._drawn_at = true_time()
        self._covered = self._covered or self._save()
        if self._covered and all(size := self._covered[0].size()):
            if not self._drawn or (self._drawn.width, self._drawn.height) != size:
                self._drawn = _framed(self._past, self._label, *size)
            self._covered[0].write(self._drawn)

    def _save(self) -> tuple[Canvas, Screenshot] | None:
        """Nothing is covered that could not be put back."""
        if not (canvas := self._find_canvas()):
            if any(self._services.size):  # else the game has no window
                self._services.explain(_NO_CANVAS)
            return None
        if not (own := canvas.read()) and all(canvas.size()):
            self._services.explain(_UNREADABLE)
        return (canvas, own) if own else None


def _framed(picture: Screenshot | None, label: str, width: int, height: int) -> Screenshot:
    """The picture as large as fits, with a border that bears the label."""
    pixels = bytearray(_BLACK * (width * height))

    def paste(left: int, top: int, across: int, rgba: bytes) -> None:
        for y, start in zip(range(top, height), range(0, len(rgba), 4 * across), strict=False):
            at = 4 * (y * width + left)
            pixels[at : at + 4 * across] = rgba[start : start + 4 * across]

    if picture:
        zoom = min(width / picture.width, height / picture.height)
        across, down = max(round(picture.width * zoom), 1), max(round(picture.height * zoom), 1)
        rgba = scaled(picture.rgba(), (picture.width, picture.height), (across, down))
        paste((width - across) // 2, (height - down) // 2, across, rgba)
    border = min(_BORDER, width, height)
    for left, top in ((0, 0), (width - border, 0)):
        paste(left, top, border, _MARK * (border * height))
    for top in (0, height - border):
        paste(0, top, width, _MARK * (width * border))
    across, rgba = render(f" {label} ", _BLACK, _MARK, width)
    paste((width - across) // 2, max(height - ROW_HEIGHT - border, 0), across, rgba)
    return Screenshot(width, height, bytes(pixels))
