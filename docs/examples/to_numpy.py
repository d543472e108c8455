#!/usr/bin/env python3
"""to_numpy.py VIDEO: prints where the brightest part of each frame lies in the source."""

import sys
from typing import Any

import numpy as np

from numpy_frames import TO_MODEL, Frame, Playback, as_array


def detect(frame: Frame) -> tuple[float, float]:
    """Stands in for a model: x and y in the frame."""
    light = frame.sum(axis=2)
    rows, columns = np.nonzero(light >= 0.9 * light.max())
    return float(columns.mean() + 0.5), float(rows.mean() + 0.5)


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
    description = f"filesrc name=source ! decodebin ! clscale video-direction=auto ! {TO_MODEL}"
    with Playback(description, source=sys.argv[1]) as playback:
        for sample in playback.samples():
            print("%.1f %.1f" % in_source(sample, *detect(as_array(sample))))


if __name__ == "__main__":
    main()
