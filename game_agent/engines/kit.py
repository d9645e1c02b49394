"""All that an engine may use, built in or added from outside. A game imports it as `engine_kit`."""

from ..runtime.classes import address_of
from ..runtime.cpython.frame_locals import read_locals
from ..runtime.cpython.libraries import keep_picture, native_function, string_array
from ..runtime.cpython.objects import first_field, make_new_patchable
from ..runtime.cpython.opengl import opengl_function, read_back_buffer
from ..runtime.cpython.sdl2 import Sdl2
from ..runtime.cpython.sdl_context import SecondContext
from ..runtime.faults import as_game, attempt, passing_errors, safely
from ..runtime.forks import new_lock
from ..runtime.heap import all_held, all_objects
from ..runtime.limits import explain
from ..runtime.patcher import Patcher
from ..runtime.threads import InAgent, hide_our_frames, is_agent_frame, spawn
from ..world.clocks import PausableClock, true_time
from ..world.gate import gate
from ..world.input import HeldInput
from ..world.looks import as_last, real_call
from ..world.retry import Retry, as_recorded, really
from ..world.source import NOTHING, Nature, Source
from ..world.sources.files.native import declare_file
from ..world.sources.files.savers import declare_saver
from ..world.tape import Tape
from .base import FUNCTION_KEYS, MOST_ENTITIES, Actor, Box, Engine, Group, box_of_points, box_of_rect
from .canvas import Canvas, DesktopCanvas, Screenshot, opengl_screenshot
from .cdata import CDATA, address_in, cdata_view, has_memory, is_owning, numbers_in, struct_view
from .cffi_library import CffiLibrary
from .doors import declare_after_import, give_up, intercept, nothing
from .drawing import Drawing, Line, Stroke, box_around, calling_frame, game_line, overlap
from .fed_clock import FedClock
from .lead_window import LeadWindow
from .novelty import is_in_recording
from .pictures import OverlayPatch
from .renderers import Renderers
from .services import EngineServices
from .stopped_window import StoppedWindow
from .views import Pixels, View, fields_named, fit, image_pixels, keys_down, views
