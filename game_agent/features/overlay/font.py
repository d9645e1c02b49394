"""The on-screen log's own small font, which looks the same in every engine and needs none of theirs."""

import unicodedata
from functools import lru_cache

from ...runtime.limits import explain

ROW_HEIGHT = 20
_ZOOM = 2
_TOP = 2
# Each glyph is its rows from the top, in base 32: 16 is the left pixel of five, and 1 the right.
_GLYPHS = dict(
    zip(
        "!\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~°×…",
        """
        4444404 aa aavavaa 4fke5u4 op248j3 cik8lid 44 2488842 8422248 04lel4 044v44 00000448 000e 0000004
        11248gg ehjlphe 4c4444e eh1248v u11e11u 26aiv22 vgu11he 68guhhe v124888 ehhehhe ehhf12c 0040040
        00400448 248g842 00v0v 8421248 eh12404 ehnlnge ehhvhhh uhhuhhu ehggghe uhhhhhu vgguggv vgguggg
        ehgnhhf hhhvhhh e44444e 72222ic hikokih ggggggv hrllhhh hhpljhh ehhhhhe uhhuggg ehhhlid uhhukih
        fgge11u v444444 hhhhhhe hhhhha4 hhhllrh hha4ahh hha4444 v1248gv e88888e gg84211 e22222e 4ah
        0000000v 84 00e1fhf gguhhhu 00fgggf 11fhhhf 00ehvgf 68s8888 00fhhf1e gguhhhh 40c444e 206222ic
        ggikoki c44444e 00qllll 00uhhhh 00ehhhe 00uhhugg 00fhhf11 00moggg 00fge1u 88s8886 00hhhhf 00hhha4
        00hhlla 00ha4ah 00hhhf1e 00v248v 6448446 4444444 c44244c 008l2 ciic 0ha4ah 000000l
        """.split(),  # noqa: SIM905
        strict=True,
    )
)
_UNKNOWN = "vhhhhhv"


@lru_cache(maxsize=512)
def _glyph(character: str) -> tuple[bytes, ...]:
    """Its ROW_HEIGHT rows of pixels, 1 for ink. A letter with an accent is drawn without."""
    if not character.isascii() and character not in _GLYPHS:
        explain("the overlay's font is ASCII, so accents are dropped and other characters show as boxes")
    rows = _GLYPHS.get(character) or _GLYPHS.get(unicodedata.normalize("NFKD", character)[0], _UNKNOWN)
    bits = [] if character == " " else [int(row, 32) for row in rows]
    inked = [column for column in range(5) if any(row & 16 >> column for row in bits)] or [0, 2]
    columns = range(5) if character.isdigit() else range(inked[0], inked[-1] + 1)  # numbers must not jiggle
    lines = [
        bytes(bool(row & 16 >> column) for column in columns for _ in range(_ZOOM)) + bytes(_ZOOM)
        for row in bits
        for _ in range(_ZOOM)
    ]
    blank = bytes((len(columns) + 1) * _ZOOM)
    return (*[blank] * _TOP, *lines, *[blank] * (ROW_HEIGHT - _TOP - len(lines)))


def render(text: str, ink: bytes, ground: bytes, most_width: int) -> tuple[int, bytes]:
    """The width and the RGBA pixels of one row of text."""
    margin = (bytes(_ZOOM),) * ROW_HEIGHT
    lines = [b"".join(parts)[:most_width] for parts in zip(margin, *map(_glyph, text), strict=True)]
    mask = b"".join(lines)
    rgba = bytearray(4 * len(mask))
    for channel in range(4):
        rgba[channel::4] = mask.translate(bytes((ground[channel], ink[channel])).ljust(256))
    return len(lines[0]), bytes(rgba)
