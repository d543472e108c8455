"""The functions of clvideo.h that the module uses. ctypes lets go of the GIL in each."""

import ctypes
import functools
import math
import os
import pathlib
import weakref
from ctypes import POINTER, c_char_p, c_double, c_int, c_uint, c_uint64, c_void_p
from typing import Any, Optional

import numpy as np

_NAME = "libgstclvideo-1.0.so.0"
_SECOND = 1_000_000_000
_NO_TIME = 2**64 - 1
# Python sees Ctrl-C only between calls.
_LONGEST_WAIT = _SECOND // 10


class Error(Exception):
    """A source, a setting or the device cannot be used. The message names the cause."""

    __module__ = "clvideo"


class _GError(ctypes.Structure):
    _fields_ = [("domain", c_uint), ("code", c_int), ("message", c_char_p)]


class _Item(ctypes.Structure):
    _fields_ = [("time", c_uint64), ("source_size", c_int * 2), ("to_source", c_double * 6)]


class _Batch(ctypes.Structure):
    _fields_ = [
        ("data", c_void_p),
        ("is_cuda", c_int),
        ("type", c_char_p),
        ("shape", c_uint * 4),
        ("items", POINTER(_Item)),
    ]


@functools.cache
def _load() -> ctypes.CDLL:
    beside = pathlib.Path(__file__).with_name(_NAME)
    try:
        library = ctypes.CDLL(str(beside) if beside.exists() else _NAME)
    except OSError as error:
        raise Error(f"{error}. Install clvideo, GStreamer and an OpenCL loader.") from None
    failure = POINTER(POINTER(_GError))
    functions: dict[str, tuple[Any, list[Any]]] = {
        "gst_clvideo_tensors_open": (c_void_p, [c_char_p, POINTER(c_char_p), failure]),
        "gst_clvideo_tensors_pull": (POINTER(_Batch), [c_void_p, c_uint64, failure]),
        "gst_clvideo_tensors_has_ended": (c_int, [c_void_p]),
        "gst_clvideo_tensors_close": (None, [c_void_p]),
        "gst_clvideo_batch_free": (None, [POINTER(_Batch)]),
        "g_error_free": (None, [POINTER(_GError)]),
    }
    for name, (result, arguments) in functions.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def _call(function: Any, *arguments: Any) -> Any:
    error = POINTER(_GError)()
    result = function(*arguments, ctypes.byref(error))
    if error:
        message = error.contents.message.decode(errors="replace")
        _load().g_error_free(error)
        raise Error(message)
    return result


def _release_with(owner: object, function: Any, handle: Any) -> "weakref.finalize":
    # A forked child has none of the pipeline's threads, and would wait for them for ever.
    process = os.getpid()
    return weakref.finalize(owner, lambda: function(handle) if os.getpid() == process else None)


class Memory:
    """Owns a GstClvideoBatch."""

    def __init__(self, handle: Any) -> None:
        # An array may still be read while the interpreter exits.
        _release_with(self, _load().gst_clvideo_batch_free, handle).atexit = False
        batch = handle.contents
        self.is_cuda = bool(batch.is_cuda)
        self.shape: tuple[int, ...] = tuple(batch.shape)
        self.dtype: np.dtype[Any] = np.dtype(batch.type.decode())
        self.interface: dict[str, Any] = {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "data": (batch.data, False),
        }
        items = batch.items[: self.shape[0]]
        self.times = [item.time / _SECOND if item.time != _NO_TIME else math.nan for item in items]
        self.source_sizes = [(item.source_size[0], item.source_size[1]) for item in items]
        self.maps = [list(item.to_source) for item in items]


class Source:
    """Owns a GstClvideoTensors."""

    def __init__(self, source: str, settings: list[str]) -> None:
        if any("\0" in text for text in (source, *settings)):
            raise Error("The source or a setting has a null character. Remove it.")
        self._library = _load()
        listed = (c_char_p * (len(settings) + 1))(*map(os.fsencode, settings), None)
        self._handle = _call(self._library.gst_clvideo_tensors_open, os.fsencode(source), listed)
        self.close = _release_with(self, self._library.gst_clvideo_tensors_close, self._handle)

    def pull(self) -> Optional[Memory]:
        """None at the end."""
        while self.close.alive and not self._library.gst_clvideo_tensors_has_ended(self._handle):
            if batch := _call(self._library.gst_clvideo_tensors_pull, self._handle, _LONGEST_WAIT):
                return Memory(batch)
        return None
