"""The shape that every loop has."""

from collections.abc import Awaitable, Callable

from reelier_tui.replay.caller import Caller
from reelier_tui.replay.checks import Evaluation
from reelier_tui.skill.holes import Scope

Body = Callable[[Caller, Scope, str], Awaitable[Evaluation]]
"""What a loop repeats: one call, or the next loop inside it. It takes the current item's caller, scope and label."""

Loop = Callable[[Body, Caller, Scope, str], Awaitable[Evaluation]]
