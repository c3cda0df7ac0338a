"""The tensors of an ONNX file, which may be kept in other files of its folder."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx

from ...diagnostics import InputError
from ...files import located
from ..folders import file_within
from .graph import fail

MAX_TENSOR_ITEMS = 20_000_000
MAX_CONSTANT_ITEMS = 100_000_000


def check_sizes(path: Path, tensors: Sequence[onnx.TensorProto]) -> None:
    """Before any is read, since they may all name the same large file."""
    total = 0
    for tensor in tensors:
        size = math.prod(max(1, abs(each)) for each in tensor.dims[:64])
        if size > MAX_TENSOR_ITEMS or len(tensor.dims) > 64:
            fail(path, f"{tensor.name!r} has more numbers than the limit of {MAX_TENSOR_ITEMS:,}")
        if (total := total + size) > MAX_CONSTANT_ITEMS:
            fail(path, f"the tensors have more numbers than the limit of {MAX_CONSTANT_ITEMS:,} in all")


def read_tensor(path: Path, tensor: onnx.TensorProto) -> np.ndarray:
    try:
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            tensor.raw_data = _external_bytes(path, tensor)
            tensor.data_location = onnx.TensorProto.DEFAULT
        return onnx.numpy_helper.to_array(tensor)
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, IndexError, OverflowError, AssertionError) as error:
        fail(path, f"the tensor {tensor.name!r} is damaged ({error})")


def _external_bytes(path: Path, tensor: onnx.TensorProto) -> bytes:
    entries = {each.key: each.value for each in tensor.external_data}
    kept = f"{tensor.name!r} is kept in {entries['location']!r}"
    if not (beside := file_within(path.parent, path.parent / entries["location"])):
        fail(path, f"{kept}, which is outside this file's folder, or is no plain file")
    size = abs(math.prod(tensor.dims)) * onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize
    with located(path):
        if not beside.exists():
            fail(path, f"{kept}, and there is no such file")
    with located(beside), beside.open("rb") as file:
        file.seek(int(entries.get("offset", 0)))
        return file.read(min(size, abs(int(entries.get("length", size)))))
