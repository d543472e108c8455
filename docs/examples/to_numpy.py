#!/usr/bin/env python3
"""to_numpy.py VIDEO: prints where the brightest part of each frame lies in the source."""

import sys
from typing import Any

import gi  # type: ignore
import numpy as np
import numpy.typing as npt

gi.require_version("Gst", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import Gst, GstVideo  # type: ignore  # noqa: E402

SIDE = 299


def detect(frame: npt.NDArray[np.uint8]) -> tuple[float, float]:
    """Stands in for a model: x and y, in a frame of SIDE x SIDE x RGB."""
    light = frame.sum(axis=2)
    rows, columns = np.nonzero(light >= 0.9 * light.max())
    return float(columns.mean() + 0.5), float(rows.mean() + 0.5)


def as_array(sample: Any) -> npt.NDArray[np.uint8]:
    info = GstVideo.VideoInfo.new_from_caps(sample.get_caps())
    pixels = sample.get_buffer().extract_dup(0, info.size)
    return np.ndarray((info.height, info.width, 3), np.uint8, pixels, 0, (info.stride[0], 3, 1))


def in_source(sample: Any, x: float, y: float) -> tuple[float, float]:
    meta = sample.get_buffer().get_custom_meta("GstClvideoFramingMeta")
    if meta is None:  # the picture has not moved
        return x, y
    value = meta.get_structure().get_value
    return (
        value("xx") * x + value("xy") * y + value("x0"),
        value("yx") * x + value("yy") * y + value("y0"),
    )


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Gst.init(None)
    pipeline = Gst.parse_launch(
        "filesrc name=source ! decodebin ! clscale video-direction=auto ! "
        f"video/x-raw,format=RGB,width={SIDE},height={SIDE},pixel-aspect-ratio=1/1 ! "
        "appsink name=sink sync=false max-buffers=2"
    )
    pipeline.get_by_name("source").set_property("location", sys.argv[1])
    sink = pipeline.get_by_name("sink")
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            if sample := sink.emit("try-pull-sample", Gst.SECOND // 10):
                print("%.1f %.1f" % in_source(sample, *detect(as_array(sample))))
            elif error := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
                sys.exit(error.parse_error()[0].message)
            elif sink.get_property("eos"):
                break
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main()
