"""Array types, and arrays made from Python values."""

import sys
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]

# Whole numbers above this change when stored as float64.
_LARGEST_EXACT_INTEGER = 2**53


def object_array(values: Collection[Any]) -> NDArray[Any]:
    """One cell a value, untouched: ``np.array`` would unpack tuples and turn 7 into "7"."""
    return np.fromiter(values, dtype=object, count=len(values))


def attribute_array(values: Collection[Any]) -> NDArray[Any]:
    """A column of node attributes: numeric, with NaN for None, where that loses nothing."""
    kinds = set(map(type, values))
    present = kinds - {type(None)}
    if not present or bool in present or not all(issubclass(kind, Real) for kind in present):
        return object_array(values)
    if any(isinstance(one, Integral) and abs(int(one)) > _LARGEST_EXACT_INTEGER for one in values):
        return object_array(values)
    whole = all(issubclass(kind, Integral) for kind in kinds)
    return np.array(list(values), dtype=np.int64 if whole else np.float64)


def is_instance(obj: object, module: str, name: str) -> bool:
    """``isinstance`` without the import: no object can come from a library that is not loaded."""
    return isinstance(obj, getattr(sys.modules.get(module), name, ()))
