#!/usr/bin/env python3
"""blur_by_model.py boxes|mask IN OUT.mp4: blurs what a function finds in each frame."""

import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

from numpy_frames import GLib, Gst, GstPbutils
from numpy_frames import Frame, Playback, as_array


def find_mask(frame: Frame) -> npt.NDArray[np.bool_]:
    """Your segmenter goes here. This one takes what lies between pixels of one skin tone."""
    skin = np.abs(frame - np.array([240, 192, 154])).max(axis=2) < 12
    skin &= np.roll(skin, 1, axis=0) & np.roll(skin, 1, axis=1)  # lone pixels do not count
    between = np.logical_and(skin.cumsum(axis=1), skin[:, ::-1].cumsum(axis=1)[:, ::-1])
    return np.asarray(between, np.bool_)


def find_boxes(frame: Frame) -> list[tuple[int, int, int, int]]:
    """Your detector goes here, and gives x, y, width and height. This one boxes that mask."""
    rows, columns = (each.tolist() for each in np.nonzero(find_mask(frame)))
    if not rows:
        return []
    x, y = min(columns), min(rows)
    return [(x, y, max(columns) + 1 - x, max(rows) + 1 - y)]


def add_boxes(redact: Any, sample: Any) -> bool:
    for x, y, width, height in find_boxes(as_array(sample)):
        redact.emit("add-box", "face", x, y, width, height, 1.0)
    return True


def add_mask(redact: Any, sample: Any) -> bool:
    mask = find_mask(as_array(sample)).astype(np.uint8)
    redact.emit("add-mask", "face", GLib.Bytes(mask.tobytes()), mask.shape[1], mask.shape[0])
    return True


def sound_branch(source: str) -> str:
    try:
        streams = GstPbutils.Discoverer().discover_uri(Gst.filename_to_uri(source))
    except GLib.Error as error:
        sys.exit(f"{source}: {error.message} Give a video file.")
    if not streams.get_video_streams():  # the pipeline would wait for one for ever
        sys.exit(f"{source} has no picture. Give a video file.")
    if not streams.get_audio_streams():
        return ""
    return (  # audiomixer drops the file's tags
        "in. ! audioconvert ! audioresample ! audiomixer ! avenc_aac ! "
        "queue max-size-time=0 max-size-buffers=0 ! out."
    )


def blur(source: str, target: str, detect: Callable[[Any, Any], bool], how: str) -> None:
    sound = sound_branch(source)
    if os.path.exists(target) and os.path.samefile(source, target):
        sys.exit(f"{target} is the input. Give the result another name.")
    description = f"""
        filesrc name=source ! decodebin name=in ! clscale video-direction=auto size-multiple=2 !
          video/x-raw,format=I420,colorimetry=bt709,pixel-aspect-ratio=1/1 !
          clredact name=redact detect-size=320 {how} !
          x264enc ! mp4mux name=out ! filesink name=target {sound}"""
    playback = Playback(description, source=source, target=target)
    playback.pipeline.get_by_name("redact").connect("detect", detect)
    with playback:
        playback.wait_for_end()


def main() -> None:
    match sys.argv[1:]:
        case ["boxes", source, target]:
            blur(source, target, add_boxes, "margin=0.1")
        case ["mask", source, target]:
            # A mask's margin and strength go by the whole picture, so the defaults are too much.
            blur(source, target, add_mask, "margin=0 region-strength=0.04")
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
