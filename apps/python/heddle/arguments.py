"""Fits Python's values to a kernel's parameters."""

import ctypes
import json
import numbers
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import numpy.typing as npt

from heddle import _core, checks
from heddle.buffer import Buffer, check_dtype
from heddle.errors import Error
from heddle.host_memory import HostArray

Array = npt.NDArray[Any] | Buffer
Memory = HostArray | Buffer
_POINTER_BYTES = 8


@dataclass(frozen=True)
class Pointer:
    """An argument whose bytes are known once its memory has an address."""

    memory: Memory
    pack: Callable[[int], bytes] = struct.Struct("<Q").pack


Packed = bytes | Pointer


class TensorMap:
    """An argument that describes an array, and the box of it that Hopper's tensor copies move.

    `box` and `steps` are in the order of the array's axes. `element` is a type of docs/hopper.md,
    for one that NumPy lacks.
    """

    def __init__(
        self,
        array: Array,
        box: Sequence[int],
        *,
        swizzle: Literal[0, 32, 64, 128] = 0,
        fill: Literal["zero", "nan"] = "zero",
        steps: Sequence[int] | None = None,
        element: str | None = None,
    ) -> None:
        check_dtype(array.dtype)
        kind = {"i": "s"}.get(array.dtype.kind, array.dtype.kind)
        self._array = array
        self._fields = {
            "type": element
            or f"{kind if array.dtype.itemsize > 1 else 'u'}{8 * array.dtype.itemsize}",
            "sizes": array.shape[::-1],
            "box": box[::-1],
            "steps": (steps or [1] * len(array.shape))[::-1],
            "swizzle": swizzle or "none",
            "fill": fill,
        }
        if isinstance(array, np.ndarray):
            if array.strides[-1:] != (array.itemsize,):
                raise Error("the last axis of a tensor map's array must have no gaps")
            self._fields["strides"] = array.strides[-2::-1]

    def pointer(self) -> Pointer:
        array = self._array
        return tensor_map(array if isinstance(array, Buffer) else HostArray.of(array), self._fields)


def tensor_map(memory: Memory, fields: dict[str, Any]) -> Pointer:
    """`fields` are those of a workload's tensor_map."""
    description = json.dumps(fields, default=int)
    return Pointer(memory, lambda address: _core.tensor_map(description, address))


def _holds(dtype: np.dtype[Any], pointee: str) -> bool:
    bits = 8 * dtype.itemsize // (2 if dtype.kind == "c" else 1)
    kind, width = pointee[0], int(pointee[1:])
    if kind == "b":
        return width == 8 or bits <= width
    return bits == width and (kind == "f") == (dtype.kind in "fc")


def _check_elements(dtype: np.dtype[Any], pointees: list[str]) -> None:
    evidence = [each for each in pointees if not each.startswith("b")] or pointees
    is_raw = dtype.kind in "SV" or dtype == np.uint8
    if is_raw or not evidence or any(_holds(dtype, each) for each in evidence):
        return
    words = {"f": "float{}", "u": "{}-bit integers", "b": "{}-bit values"}
    wanted = " or ".join(words[each[0]].format(each[1:]) for each in evidence)
    raise Error(
        f"the array holds {dtype}, but the kernel takes it for {wanted}; convert it with "
        ".astype(), or pass its bytes as they are with .view(np.uint8)"
    )


def _type_of(parameter: _core.Parameter) -> str:
    is_scalar = parameter.type[1:] == str(8 * parameter.bytes)
    return f".{parameter.type}" if is_scalar else f"{parameter.bytes} bytes"


def _pack_array(array: Array, parameter: _core.Parameter) -> Pointer:
    if parameter.bytes != _POINTER_BYTES or parameter.type == "f64":
        raise Error(f"it is an array, but the parameter is {_type_of(parameter)}")
    _check_elements(check_dtype(array.dtype), parameter.pointees)
    if isinstance(array, Buffer):
        return Pointer(array)
    if not array.flags.c_contiguous:
        raise Error(
            "the kernel cannot know its strides; pass np.ascontiguousarray() of it, or .T of an "
            "array that is meant to be in Fortran's order"
        )
    return Pointer(HostArray.of(array))


def _pack_real(number: float, parameter: _core.Parameter) -> bytes:
    try:
        return struct.pack({"f16": "<e", "f32": "<f", "f64": "<d"}[parameter.type], number)
    except (OverflowError, struct.error):
        raise Error(f"{number} does not fit in .{parameter.type}") from None


def _pack_integer(number: int, parameter: _core.Parameter) -> bytes:
    # Compilers declare an int as .u32, so an unsigned parameter takes negative numbers too.
    half = 1 << (8 * parameter.bytes - 1)
    most = (half if parameter.type.startswith("s") else 2 * half) - 1
    checked = checks.whole(number, f"a .{parameter.type}", -half, most)
    return (checked % (2 * half)).to_bytes(parameter.bytes, "little")


def _pack_number(number: Any, parameter: _core.Parameter) -> bytes:  # noqa: ANN401
    is_scalar = _type_of(parameter).startswith(".")
    is_typed = is_scalar and not parameter.type.startswith("b")
    if is_typed and parameter.type.startswith("f"):
        return _pack_real(number, parameter)
    if is_scalar and isinstance(number, numbers.Integral | np.bool_):
        return _pack_integer(int(number), parameter)
    if isinstance(number, np.generic) and not is_typed:
        return number.tobytes()
    hint = "" if is_typed else "; give it a type, as in np.float32(2)"
    raise Error(f"it is {number!r}, but the parameter is {_type_of(parameter)}{hint}")


def pack(value: object, parameter: _core.Parameter) -> Packed:
    if isinstance(value, Pointer):
        return value
    if isinstance(value, TensorMap):
        return value.pointer()
    if isinstance(value, np.ndarray | Buffer):
        return _pack_array(value, parameter)
    if value is None and parameter.bytes == _POINTER_BYTES and parameter.type != "f64":
        return bytes(_POINTER_BYTES)
    if isinstance(value, numbers.Real | np.bool_):
        return _pack_number(value, parameter)
    if isinstance(value, np.void | np.complexfloating):
        return value.tobytes()
    if isinstance(value, bytes | ctypes.Structure):
        return bytes(value)
    raise Error(
        f"a {type(value).__name__} cannot be passed as {_type_of(parameter)}; use a number, a "
        "NumPy array, a Buffer, or for a struct its bytes"
    )


def check_count(kernel: _core.Kernel, given: int) -> None:
    count = len(kernel.parameters)
    if given != count:
        types = ", ".join(map(_type_of, kernel.parameters))
        noun = "argument" if count == 1 else "arguments"
        raise Error(f"kernel '{kernel.name}' takes {count} {noun} ({types}), not {given}")
