"""Draws the overlay in a display region and a scene of its own, so that the game's scenes never hold it."""

from collections.abc import Callable, Sequence
from typing import Any

from ..kit import EngineServices, OverlayPatch

_ABOVE_ALL = 1_000_000
_SCREENSHOTS = (
    *("getScreenshot", "saveScreenshot", "saveScreenshotDefault"),
    *("get_screenshot", "save_screenshot", "save_screenshot_default"),
)


class Painter:
    def __init__(self, core: Any, services: EngineServices) -> None:
        self._core, self._services = core, services
        self._hears_screenshots = False
        self._window: Any = None
        self._cards: dict[OverlayPatch, Any] = {}

    def show(self, window: Any, patches: Sequence[OverlayPatch]) -> None:
        if not patches or window != self._window:
            self.remove()
        if not patches:
            return
        if not self._window:
            self._set_up(window)
        width, height = window.getXSize(), window.getYSize()
        self._lens.setFilmSize(width, height)
        self._lens.setFilmOffset(width / 2, -height / 2)
        for patch in self._cards.keys() - patches:
            self._cards.pop(patch).removeNode()
        self._cards = {patch: self._cards.get(patch) or self._card(patch) for patch in patches}

    def areas(self) -> list[tuple[int, int, int, int]]:
        return [(patch.x, patch.y, patch.width, patch.height) for patch in self._cards]

    def remove(self) -> None:
        if self._window:
            self._window.removeDisplayRegion(self._region)
            self._window, self._cards = None, {}

    def _on_screenshot(self, take: Callable[..., Any], output: Any, /, *args: Any, **kwargs: Any) -> Any:
        if self._window and output == self._window:
            self._services.explain("in Panda3D the game's own screenshots hold the overlay")
        return take(output, *args, **kwargs)

    def _set_up(self, window: Any) -> None:
        core, self._window = self._core, window
        if not self._hears_screenshots:
            self._hears_screenshots = True
            for name in _SCREENSHOTS:
                self._services.wrap(core.GraphicsOutput, name, self._on_screenshot)
        self._root = core.NodePath("hitstop")
        self._root.setDepthTest(False)
        self._root.setDepthWrite(False)
        self._lens = core.OrthographicLens()
        self._lens.setNearFar(-1, 1)
        self._region = window.makeMonoDisplayRegion()
        self._region.setSort(_ABOVE_ALL)
        self._region.setCamera(self._root.attachNewNode(core.Camera("camera", self._lens)))

    def _card(self, patch: OverlayPatch) -> Any:
        core = self._core
        # Some renderers take only powers of two, and would rescale anything else.
        width, height = (1 << (side - 1).bit_length() for side in (patch.width, patch.height))
        stride = 4 * patch.width
        rows = (
            patch.rgba[at : at + stride].ljust(4 * width, b"\0") for at in range(0, len(patch.rgba), stride)
        )
        texture = core.Texture()
        texture.setup2dTexture(width, height, core.Texture.TUnsignedByte, core.Texture.FRgba)
        texture.setRamImageAs(b"".join(rows).ljust(4 * width * height, b"\0"), "RGBA")
        texture.setMinfilter(core.SamplerState.FTNearest)
        texture.setMagfilter(core.SamplerState.FTNearest)
        maker = core.CardMaker("patch")
        maker.setFrame(patch.x, patch.x + patch.width, -patch.y - patch.height, -patch.y)
        maker.setUvRange((0, patch.height / height), (patch.width / width, 0))
        card = self._root.attachNewNode(maker.generate())
        card.setTexture(texture)
        if patch.has_holes:
            card.setTransparency(core.TransparencyAttrib.MBinary)
        return card
