"""raylib's other readings and effects, and what cannot be recorded."""

from functools import partial
from typing import Any

from ...kit import CffiLibrary, as_game, gate
from ..frames import Call
from .camera import Camera

_GETTERS = (
    "GetTime GetFPS IsWindowFullscreen IsWindowHidden IsWindowMinimized IsWindowMaximized IsWindowFocused "
    "IsWindowResized IsWindowState GetWindowPosition GetWindowScaleDPI GetCurrentMonitor GetKeyName "
    "SetGamepadMappings IsGestureDetected rlGetVersion glfwGetTime"
)
_FAMILIES = ("GetMonitor", "IsGamepad", "GetGamepad", "GetGesture", "GetTouch")  # gestures go by the clock
LASTING_EFFECTS = (
    "SetWindowTitle SetWindowIcon SetWindowIcons SetWindowPosition SetWindowOpacity SetMouseCursor"
)
WAITING = "EnableEventWaiting DisableEventWaiting"
_EFFECTS = f"OpenURL SetClipboardText SetGamepadVibration SetWindowFocused WaitTime {WAITING}"
_UNRECORDED = (
    "InitPhysics RunPhysicsStep GetClipboardImage StartAutomationEventRecording PlayAutomationEvent "
    "SetLoadFileDataCallback SetLoadFileTextCallback SetSaveFileDataCallback SetSaveFileTextCallback"
)
_HARMLESS_OF_GLFW = [
    "glfwGetTime",
    "glfwGetVersion",
    "glfwGetVersionString",
    "glfwGetProcAddress",
    "glfwGetCurrentContext",
]
_WIDGETS = (
    "Button CheckBox ColorBarAlpha ColorBarHue ColorPanel ColorPanelHSV ColorPicker ColorPickerHSV ComboBox "
    "DropdownBox DummyRec LabelButton ListView ListViewEx MessageBox Panel ScrollPanel Slider SliderBar "
    "Spinner StatusBar TabBar TabBarEx TextBox TextInputBox Toggle ToggleGroup ToggleSlider ValueBox "
    "ValueBoxFloat WindowBox"
)
_STICK_AT_REST = 0.1


def declare(library: CffiLibrary) -> None:
    names = list(vars(library.plain))
    library.declare_getters([*_GETTERS.split(), *(it for it in names if it.startswith(_FAMILIES))])
    library.declare_getters("GetClipboardText", holds="the clipboard")
    library.declare_effects(f"{_EFFECTS} {LASTING_EFFECTS}")
    of_glfw = [it for it in names if it.startswith("glfw") and it not in _HARMLESS_OF_GLFW]
    library.refuse([*_UNRECORDED.split(), *of_glfw], "the game uses raylib's {}, which cannot be recorded")
    library.wrap(gate.patcher, "DrawFPS", partial(_draw_fps, library))
    for name in _WIDGETS.split():
        library.wrap(gate.patcher, f"Gui{name}", partial(_on_widget, library.plain, name.startswith("Text")))
    Camera(library)


def _draw_fps(library: CffiLibrary, draw: Call, x: int, y: int) -> None:
    """raylib's own would ask its clock, past the source."""
    rate = as_game(library.functions.GetFPS)
    color = (0, 158, 47, 255) if rate >= 30 else (255, 161, 0, 255) if rate >= 15 else (230, 41, 55, 255)
    library.plain.DrawText(b"%2i FPS" % rate, x, y, 20, color)


def _on_widget(rl: Any, takes_text: bool, widget: Call, /, *args: Any) -> Any:
    """raygui reads these two by itself, and a replay cannot put them into raylib."""
    if gate.tape and not gate.is_replay:
        if takes_text and rl.IsKeyPressed(rl.KEY_V):
            if rl.IsKeyDown(rl.KEY_LEFT_CONTROL) or rl.IsKeyDown(rl.KEY_RIGHT_CONTROL):
                gate.tape.give_up("raygui reads the clipboard by itself, and the player has pasted")
        elif rl.IsGamepadAvailable(0):
            tilt = max(abs(rl.GetGamepadAxisMovement(0, axis)) for axis in range(4))
            if rl.GetGamepadButtonPressed() or tilt > _STICK_AT_REST:
                gate.tape.give_up("raygui reads the gamepad by itself, and the player has used that")
    return widget(*args)
