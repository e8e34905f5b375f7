"""Spares a kernel the counting of references to its arguments, which is a fifth of the time of tagging a token."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

T = TypeVar("T")


def _without_owner(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        field = context.data_model_manager[kind].get_field_position("meminfo")
        return builder.insert_value(value, ir.Constant(value.type.elements[field], None), field)
    if isinstance(kind, types.BaseTuple):
        for at, item_kind in enumerate(cast(Any, kind)):
            item = _without_owner(context, builder, item_kind, builder.extract_value(value, at))
            value = builder.insert_value(value, item, at)
    return value


if TYPE_CHECKING:

    def borrowed(value: T) -> T: ...

else:

    @intrinsic
    def borrowed(_: object, value: Any) -> tuple[Any, Callable[..., Any]]:
        """The same arrays, in tuples of any depth. They must be arguments from Python, which keeps them alive."""
        return value(value), lambda context, builder, _, values: _without_owner(context, builder, value, values[0])
