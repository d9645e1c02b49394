"""The overlay is labels on top of the game's widgets. They pass the pointer's events on."""

from ..kit import EngineServices, OverlayPatch
from .answers import Answers
from .interpreters import OURS, Interpreter

_SIZE = "set top [winfo toplevel $stage]; list [winfo width $top] [winfo height $top]"
_SHOW = """
    set label [string trimright [winfo toplevel $stage] .].$name
    image create photo $name -data $picture -format ppm
    if {![winfo exists $label]} {
        label $label -image $name -borderwidth 0 -highlightthickness 0 -takefocus 0
        bindtags $label [list $label]
        set place {-x [expr {%X - [winfo rootx $stage]}] -y [expr {%Y - [winfo rooty $stage]}] -state %s}
        foreach {event detail} {ButtonPress {-button %b} ButtonRelease {-button %b} Motion {}} {
            set script "event generate \\$stage <$event> $detail $place -rootx %X -rooty %Y"
            bind $label <$event> [list catch [list apply [list stage $script] $stage]]
        }
    }
    place $label -x $x -y $y -bordermode outside
    raise $label
    return $label
"""


class Overlay:
    def __init__(self, services: EngineServices, answers: Answers) -> None:
        self._services, self._answers = services, answers
        self._shown: list[tuple[Interpreter, OverlayPatch, object]] = []

    def show(self, interpreter: Interpreter | None, stage: str) -> None:
        if not (interpreter and interpreter.is_here and (size := interpreter.run(_SIZE, stage=stage))):
            return
        patches = self._services.patches(*map(int, interpreter.words(size)))
        self._answers.covered = stage if patches else ""
        for number, patch in enumerate(patches):
            if number >= len(self._shown) or self._shown[number][:2] != (interpreter, patch):
                details = {"name": f"{OURS}{number}", "x": patch.x, "y": patch.y, "picture": _as_ppm(patch)}
                label = interpreter.run(_SHOW, stage=stage, **details)
                if number < len(self._shown) and str(old := self._shown[number][2]) != str(label):
                    self._shown[number][0].ask("destroy", old)
                self._shown[number : number + 1] = [(interpreter, patch, label)]
        while len(self._shown) > len(patches):
            owner, _, label = self._shown.pop()
            owner.ask("destroy", label)
            owner.ask("image", "delete", f"{OURS}{len(self._shown)}")


def _as_ppm(patch: OverlayPatch) -> bytes:
    pixels = bytearray(patch.rgba)
    del pixels[3::4]
    return b"P6 %d %d 255\n" % (patch.width, patch.height) + pixels
