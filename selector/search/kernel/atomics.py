"""What numba lacks for sharing integers between threads."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from selector.search.kernel.compiling import inlined
from selector.search.kernel.lanes import Pointer, emits


@intrinsic
def exchange(typer: Any, pointer: Any, value: Any) -> tuple:
    """Atomically store an integer, and return the one that was there."""
    return emits(
        types.int64(pointer, types.int64), lambda builder, at, new: builder.atomic_rmw("xchg", at, new, "seq_cst")
    )


@intrinsic
def peek(typer: Any, pointer: Any) -> tuple:
    """Read an integer that another thread may write."""
    return emits(types.int64(pointer), lambda builder, at: builder.load_atomic(at, "monotonic", 8, typ=ir.IntType(64)))


@inlined
def acquire(lock: Pointer) -> None:
    while exchange(lock, 1):
        pass


@inlined
def release(lock: Pointer) -> None:
    exchange(lock, 0)
