"""Named tuples passed by reference.

Numba passes a tuple of arrays as every field of every array, some 250 arguments for each of the kernel's calls,
and LLVM then needs several times as long to compile them.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, models, register_model


class Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(name=f"Reference({target.instance_class.__name__})")

    @property
    def key(self) -> Any:
        return self.target


@register_model(Reference)
def _as_pointer(manager: Any, kind: Reference) -> Any:
    return models.PrimitiveModel(manager, kind, manager.lookup(kind.target).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> Any:
        return kind.target[kind.target.fields.index(name)]


@lower_getattr_generic(Reference)
def _read_field(context: Any, builder: Any, kind: Reference, pointer: Any, name: str) -> Any:
    return builder.load(cgutils.gep_inbounds(builder, pointer, 0, kind.target.fields.index(name)))


@intrinsic
def by_reference(typer: Any, group: Any) -> tuple:
    """A stand-in with the same fields, valid until the calling function returns."""
    return Reference(group)(group), lambda context, builder, _, arguments: cgutils.alloca_once_value(
        builder, *arguments
    )
