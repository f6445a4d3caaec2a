"""Values as JSON and back: the only form in which anything leaves a submission's process.

Unlike pickle, decoding builds nothing but numbers, text, containers, arrays and tables.
"""

import base64
import dataclasses
import numbers
import sys
from fractions import Fraction
from typing import Any

_DTYPES = {"b": "?", "i": "<i8", "u": "<i8", "f": "<f8", "c": "<c16", "M": "<M8[ns]"}


def encode(value: Any) -> Any:
    """Return the value as JSON data, or raise TypeError for one that is not plain data."""
    if value is None or isinstance(value, bool | str):
        return value
    # A value can come from a library only once that is loaded, and loading one is slow.
    if (np := sys.modules.get("numpy")) and isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Rational):
        return ["fraction", int(value.numerator), int(value.denominator)]
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, numbers.Complex):
        return ["complex", float(value.real), float(value.imag)]
    if isinstance(value, list | tuple | range):
        return ["tuple" if isinstance(value, tuple) else "list", *map(encode, value)]
    if isinstance(value, dict):
        return ["dict", *([encode(key), encode(item)] for key, item in value.items())]
    if np and isinstance(value, np.ndarray):
        if dtype := _DTYPES.get(value.dtype.kind):
            content = base64.b64encode(value.astype(dtype).tobytes()).decode()
            return ["array", value.dtype.kind, value.shape, content]
        return ["objects", value.shape, *map(encode, value.ravel().tolist())]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return encode({f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
    if (pd := sys.modules.get("pandas")) and isinstance(value, pd.DataFrame):
        return ["table", *(encode(p.to_numpy()) for p in (value, value.index, value.columns))]
    if pd and isinstance(value, pd.Series):
        return ["series", encode(value.to_numpy()), encode(value.index.to_numpy())]
    if pd and isinstance(value, pd.Index):
        return encode(value.to_numpy())
    if pd and isinstance(value, pd.Timestamp | pd.Period):
        return str(value)
    if (sympy := sys.modules.get("sympy")) and isinstance(value, sympy.MatrixBase):
        return ["objects", value.shape, *(encode(entry) for row in value.tolist() for entry in row)]
    raise TypeError(
        f"a value of type {type(value).__name__} cannot be marked. Use numbers (whole, decimal "
        "or fractions), text, lists, tuples, dicts, arrays or DataFrames"
    )


def decode(data: Any) -> Any:
    """Return the value that `encode` was given. Malformed data raises an ordinary exception."""
    match data:
        case None | bool() | int() | float() | str():
            return data
        case ["fraction", int(top), int(bottom)]:
            return Fraction(top, bottom)
        case ["complex", float(real), float(imaginary)]:
            return complex(real, imaginary)
        case ["list", *items]:
            return [decode(item) for item in items]
        case ["tuple", *items]:
            return tuple(decode(item) for item in items)
        case ["dict", *pairs]:
            return {decode(key): decode(item) for key, item in pairs}
        case ["array", kind, shape, content]:
            import numpy as np

            entries = np.frombuffer(base64.b64decode(content), _DTYPES[kind])
            return _shaped(entries, shape)
        case ["objects", shape, *items]:
            import numpy as np

            return _shaped(np.fromiter(map(decode, items), object, len(items)), shape)
        case ["table", values, index, columns]:
            import numpy as np
            import pandas as pd

            values = np.asarray(decode(values))
            return pd.DataFrame(values, _labels(index), _labels(columns)).infer_objects()
        case ["series", values, index]:
            import numpy as np
            import pandas as pd

            return pd.Series(np.asarray(decode(values)), _labels(index))
    raise ValueError("not plain data")


def _labels(data: Any) -> Any:
    import pandas as pd

    return pd.Index(list(decode(data)))  # From a list, tuples make a MultiIndex again.


def _shaped(entries: Any, shape: list[int]) -> Any:
    if max(shape, default=0) > max(entries.size, 10_000):  # Say (10**12, 0): free to send.
        raise ValueError("an empty array with an enormous side")
    return entries.reshape(shape).copy()
