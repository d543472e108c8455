"""Plays a pipeline, and gives its frames as numpy arrays."""

import sys
from typing import Any

import gi  # type: ignore
import numpy as np
import numpy.typing as npt

gi.require_version("Gst", "1.0")
gi.require_version("GstPbutils", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import GLib, Gst, GstPbutils, GstVideo  # type: ignore  # noqa: E402

__all__ = ["GLib", "Gst", "GstPbutils", "GstVideo"]

Gst.init(None)

Frame = npt.NDArray[np.uint8]  # rows x columns x RGB


class Playback:
    """Plays a pipeline, prints its warnings, and exits on an error."""

    def __init__(self, description: str, **locations: str) -> None:
        """Each keyword names an element, and gives its file."""
        self.pipeline = Gst.parse_launch(description)
        for name, location in locations.items():
            self.pipeline.get_by_name(name).set_property("location", location)
        self._has_ended = False

    def __enter__(self) -> "Playback":
        self.pipeline.set_state(Gst.State.PLAYING)
        return self

    def __exit__(self, *exception: object) -> None:
        self.pipeline.set_state(Gst.State.NULL)

    def wait_for_end(self) -> None:
        self._read_messages(Gst.CLOCK_TIME_NONE)

    def _read_messages(self, wait: int) -> None:
        kinds = Gst.MessageType.EOS | Gst.MessageType.ERROR | Gst.MessageType.WARNING
        bus = self.pipeline.get_bus()
        while not self._has_ended and (message := bus.timed_pop_filtered(wait, kinds)):
            if message.type == Gst.MessageType.ERROR:
                sys.exit(message.parse_error()[0].message)
            if message.type == Gst.MessageType.WARNING:
                print(message.parse_warning()[0].message, file=sys.stderr)
            self._has_ended = message.type == Gst.MessageType.EOS


def as_array(sample: Any) -> Frame:
    info = GstVideo.VideoInfo.new_from_caps(sample.get_caps())
    pixels = sample.get_buffer().extract_dup(0, info.size)
    return np.ndarray((info.height, info.width, 3), np.uint8, pixels, 0, (info.stride[0], 3, 1))
