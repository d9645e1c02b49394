"""What raylib reads and does in native code, through each of its spellings."""

import mmap
import os
import wave

import pyray
from raylib import *  # noqa: F403
from raylib import ffi, rl

# ruff: noqa: F405

SetTraceLogLevel(LOG_ERROR)
SetConfigFlags(FLAG_WINDOW_RESIZABLE)
InitWindow(320, 240, b"tour")
SetTargetFPS(30)
InitAudioDevice()
if not FileExists(b"long.wav"):
    with wave.open("long.wav", "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(b"\x80" * 8000)
music = LoadMusicStream(b"long.wav")
PlayMusicStream(music)
texture, image = pyray.load_texture("tile.png"), pyray.gen_image_color(2, 1, pyray.RED)
level = ffi.string(LoadFileText(b"level.txt"))
found = LoadDirectoryFiles(b"maps")
names = [os.path.basename(ffi.string(found.paths[at])) for at in range(found.count)]
UnloadDirectoryFiles(found)

position, tint, volume = pyray.Vector2(0.1, 2), pyray.Color(1, 2, 3, 255), ffi.new("float *", 0.5)
camera = pyray.Camera3D((0, 2, 4), (0, 0, 0), (0, 1, 0), 45, CAMERA_PERSPECTIVE)
reserved = mmap.mmap(-1, 4096, prot=0)  # as freed memory may be next
freed = ffi.cast("Color *", ffi.from_buffer(reserved))[1]
rolls, clicks, widths = [], 0, set()


def draw():
    global clicks
    ClearBackground(BLUE)
    DrawTexture(texture, rolls[-1], 200, WHITE)
    DrawFPS(0, 0)
    if GuiButton((100, 100, 100, 40), b"go"):
        clicks += 1
        position.x += 1  # @moved
        SaveFileText(b"save.txt", b"%d" % clicks)
        print("clicked", flush=True)
    if IsMouseButtonPressed(0):
        print("pressed", flush=True)


while not WindowShouldClose():
    UpdateMusicStream(music)
    is_playing, now, step = IsMusicStreamPlaying(music), rl.GetTime(), pyray.get_frame_time()
    rolls.append(rl.GetRandomValue(0, 300))
    if GetScreenWidth() not in widths:
        widths.add(GetScreenWidth())
        print("width", GetScreenWidth(), flush=True)
    pyray.update_camera(camera, CAMERA_ORBITAL)  # @orbit
    BeginDrawing()
    draw()
    rl.EndDrawing()
