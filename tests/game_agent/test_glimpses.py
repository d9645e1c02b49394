"""A glimpse passes for the frame that it was taken of."""

import sys
from threading import get_ident

from hitstop.game_agent.runtime.glimpses import frame_of, glimpses, is_still_there
from hitstop.game_agent.runtime.threads import stack_of, uncollected


def test_a_glimpse_tells_the_place_and_the_file_of_each_call():
    seen, frames = stack_of(glimpses()[get_ident()]), stack_of(sys._getframe())
    assert [it.f_code for it in seen] == [it.f_code for it in frames]
    assert [(it.f_lineno, it.f_lasti) for it in seen[1:]] == [(it.f_lineno, it.f_lasti) for it in frames[1:]]
    assert seen[0].f_globals == {"__name__": __name__, "__file__": __file__}
    assert [uncollected(next, is_still_there(it)) for it in seen[:2]] == [False, True]


def test_a_glimpse_leads_to_its_frame_until_the_call_ends():
    ended = (lambda: glimpses()[get_ident()])()
    assert (frame_of(ended), frame_of(ended.f_back)) == (None, sys._getframe())
