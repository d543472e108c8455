#!/usr/bin/env python3
"""Blurs frames from Python, one push and one pull at a time."""

import math
import sys

import gi  # type: ignore

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # type: ignore  # noqa: E402

WIDTH, HEIGHT, SIGMA = 64, 48, 2.0


def blurred_edge(x: int, edge: int) -> float:
    """What a Gaussian makes of a step from black to white at `edge`."""
    weights = {i: math.exp(-((i / SIGMA) ** 2) / 2) for i in range(-12, 13)}
    white = sum(weight for i, weight in weights.items() if x + i >= edge)
    return 255 * white / sum(weights.values())


def main() -> None:
    Gst.init(None)
    pipeline = Gst.parse_launch(
        "appsrc name=source caps=video/x-raw,format=GRAY8,"
        f"width={WIDTH},height={HEIGHT},framerate=0/1 ! "
        f"clblur name=blur sigma={SIGMA} ! appsink name=sink sync=false"
    )
    source, sink = pipeline.get_by_name("source"), pipeline.get_by_name("sink")
    try:
        started = pipeline.set_state(Gst.State.PLAYING)
        if started == Gst.StateChangeReturn.FAILURE:
            sys.exit("The pipeline did not start. gst-clvideo-info says why.")
        for edge in (16, 32, 48):
            pixels = (b"\x00" * edge + b"\xff" * (WIDTH - edge)) * HEIGHT
            source.emit("push-buffer", Gst.Buffer.new_wrapped(pixels))
            sample = sink.emit("try-pull-sample", 60 * Gst.SECOND)
            if sample is None:
                sys.exit("No frame came out. Run gst-clvideo-info.")
            result = sample.get_buffer().extract_dup(0, WIDTH * HEIGHT)
            for i, value in enumerate(result):
                if abs(value - blurred_edge(i % WIDTH, edge)) > 1:
                    sys.exit(f"Pixel {i} is wrong. Run gst-clvideo-info.")
        print(pipeline.get_by_name("blur").get_property("stats").to_string())
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main()
