"""Video as a model's input: decoded, scaled and normalised on the GPU, in batches.

    for batch in clvideo.tensors("in.mp4", width=640, height=640, batch=8):
        boxes = model(batch.data)
        print(batch.times[0], batch.to_source(boxes[0], 0))
"""

import os
from collections.abc import Iterator, Sequence
from typing import Any, Union

import numpy as np
import numpy.typing as npt

from . import _library
from ._library import Error

__all__ = ["Batch", "CudaArray", "Error", "tensors"]

Setting = Union[str, int, float, bool, Sequence[float]]


class CudaArray:
    """Values in CUDA memory, for torch.as_tensor(), cupy.asarray() and the like."""

    def __init__(self, memory: _library.Memory) -> None:
        self._memory = memory
        self.shape = memory.shape
        self.dtype = memory.dtype
        # With no stream named, the values are complete.
        self.__cuda_array_interface__ = memory.interface | {"stream": None}


class _HostArray:
    """An array that numpy makes of this keeps it, and so the memory, alive."""

    def __init__(self, memory: _library.Memory) -> None:
        self._memory = memory
        self.__array_interface__ = memory.interface


class Batch:
    """Items of one size, each made from a frame.

    `data` is a numpy array or, with device="cuda", a CudaArray. It is no copy, and stays valid
    for as long as it is referred to. `times` has each item's time in the source, in seconds, or
    NaN where the source gives none. `source_sizes` has the width and height of each upright frame.
    """

    def __init__(self, memory: _library.Memory) -> None:
        self.data: Any = CudaArray(memory) if memory.is_cuda else np.asarray(_HostArray(memory))
        self.times: list[float] = memory.times
        self.source_sizes: list[tuple[int, int]] = memory.source_sizes
        self._maps = memory.maps

    def __len__(self) -> int:
        return len(self.times)

    def to_source(self, boxes: Any, index: int = 0) -> npt.NDArray[np.float64]:
        """Maps rows of x1, y1, x2, y2 in item `index` to pixels of its upright frame.

        Further columns, such as a score, stay as they are.
        """
        # A PyTorch tensor may be on the GPU, or part of a graph.
        rows = np.array(boxes.tolist() if hasattr(boxes, "tolist") else boxes, np.float64)
        if rows.size == 0:
            return rows.reshape(getattr(boxes, "shape", (0, 4)))
        if rows.ndim == 0 or rows.shape[-1] < 4:
            raise Error(f"Boxes of shape {rows.shape} are not rows of x1, y1, x2, y2.")
        affine = np.reshape(self._maps[index], (2, 3))
        for corner in (rows[..., 0:2], rows[..., 2:4]):
            corner[...] = corner @ affine[:, :2].T + affine[:, 2]
        return rows


def _as_text(value: Setting) -> str:
    if isinstance(value, (bool, np.bool_)):
        return str(value).lower()
    if isinstance(value, type) and issubclass(value, np.generic):
        return value.__name__
    return ",".join(map(str, np.ravel(value))) if np.ndim(value) > 0 else str(value)


def tensors(source: Union[str, "os.PathLike[str]"], **properties: Setting) -> Iterator[Batch]:
    """The batches of a file or a URI. The keywords are cltensor's properties, with _ for -.

    With device="cuda" the batches stay on the GPU. Any failure raises Error.
    """
    settings = [f"{key.replace('_', '-')}={_as_text(value)}" for key, value in properties.items()]
    # It is opened here, so that a mistake is raised by this call.
    return _batches_of(_library.Source(os.fspath(source), settings))


def _batches_of(source: _library.Source) -> Iterator[Batch]:
    try:
        while memory := source.pull():
            yield Batch(memory)
    finally:
        source.close()
