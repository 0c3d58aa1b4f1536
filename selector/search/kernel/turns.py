"""When a thread's turn ends. Work is counted rather than timed, since the kernel has no clock."""

from selector.search.kernel.arrays import HALT, STOP_AT, WORK_LEFT, Scratch, Tasks
from selector.search.kernel.atomics import peek
from selector.search.kernel.compiling import inlined
from selector.search.kernel.lanes import shift, start_of


@inlined
def spend(scratch: Scratch, nanoseconds: int) -> None:
    scratch.allowance[WORK_LEFT] -= nanoseconds


@inlined
def turn_is_over(scratch: Scratch) -> bool:
    return scratch.allowance[WORK_LEFT] <= peek(shift(start_of(scratch.allowance), STOP_AT))


@inlined
def out_of_time(tasks: Tasks, scratch: Scratch) -> bool:
    """Whether to wind up: the turn is over, or the stack may not hold more."""
    crowded = tasks.height[0] + len(scratch.frames) + 2 >= len(tasks.shares)
    return turn_is_over(scratch) or crowded


@inlined
def halted(scratch: Scratch) -> bool:
    """Whether the search was stopped. Passes over the rows then end early, and what they return means nothing."""
    return peek(shift(start_of(scratch.allowance), STOP_AT)) >= HALT
