"""What the launch and each kind of run know of each other."""

from collections.abc import Callable

from ..runtime.hooks import Hook

JoinLater = Callable[[Callable[..., object]], None]  # it is given the call that joins the host
main_ended: Hook[[BaseException | None, int]] = Hook()  # the game's main script, with the exit code
