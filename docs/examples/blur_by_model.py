#!/usr/bin/env python3
"""blur_by_model.py boxes|mask IN OUT.mp4: blurs what a function finds in each frame."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

from numpy_frames import GLib, Gst, GstPbutils, GstVideo
from numpy_frames import TO_MODEL, Frame, Playback, as_array

Box = tuple[int, int, int, int]  # x, y, width and height, in the Frame
Mask = npt.NDArray[np.uint8]  # SIDE x SIDE, from 0 (untouched) to 255 (covered)


def find_mask(frame: Frame) -> Mask:
    """Your segmenter goes here. This one takes what lies between pixels of one skin tone."""
    skin = np.abs(frame - np.array([240, 192, 154])).max(axis=2) < 12
    skin &= np.roll(skin, 1, axis=0) & np.roll(skin, 1, axis=1)  # lone pixels do not count
    between = (skin.cumsum(axis=1) > 0) & (skin[:, ::-1].cumsum(axis=1)[:, ::-1] > 0)
    return np.where(between, 255, 0).astype(np.uint8)


def find_boxes(frame: Frame) -> list[Box]:
    """Your detector goes here. This one draws a box round that mask."""
    rows, columns = (each.tolist() for each in np.nonzero(find_mask(frame)))
    if not rows:
        return []
    x, y = min(columns), min(rows)
    return [(x, y, max(columns) + 1 - x, max(rows) + 1 - y)]


def boxes_buffer(frame: Frame) -> Any:
    buffer = Gst.Buffer.new()  # clregions reads no pixels on a boxes pad
    for x, y, width, height in find_boxes(frame):
        left, top = max(x, 0), max(y, 0)  # the meta's numbers are unsigned
        GstVideo.buffer_add_video_region_of_interest_meta(
            buffer, "found", left, top, max(x + width - left, 0), max(y + height - top, 0)
        )
    return buffer


def mask_buffer(frame: Frame) -> Any:
    mask = find_mask(frame)
    if mask.shape != frame.shape[:2] or mask.dtype != np.uint8:
        sys.exit(f"The mask is {mask.dtype} {mask.shape}. Make it uint8 {frame.shape[:2]}.")
    padding = -mask.shape[1] % 4  # GStreamer's rows are a multiple of four bytes
    return Gst.Buffer.new_wrapped(np.pad(mask, ((0, 0), (0, padding))).tobytes())


def sound_branch(source: str) -> str:
    try:
        streams = GstPbutils.Discoverer().discover_uri(Gst.filename_to_uri(source))
    except GLib.Error as error:
        sys.exit(f"{source}: {error.message} Give a video file.")
    if not streams.get_video_streams():  # the pipeline would wait for one for ever
        sys.exit(f"{source} has no picture. Give a video file.")
    if not streams.get_audio_streams():
        return ""
    return (
        "in. ! audioconvert ! audioresample ! avenc_aac ! "
        "queue max-size-time=0 max-size-buffers=0 ! out."
    )


def blur(source: str, target: str, pad: str, answer: Callable[[Frame], Any], how: str) -> None:
    # Without async=false the pipeline would not play until the file's sink had a frame, and that
    # frame waits for an answer which the appsink gives only while it plays.
    description = f"""
        filesrc name=source ! decodebin name=in ! clscale video-direction=auto size-multiple=2 !
          video/x-raw,format=I420,colorimetry=bt709,pixel-aspect-ratio=1/1 ! tee name=t
        t. ! queue ! clscale ! {TO_MODEL}
        appsrc name=answers format=time handle-segment-change=true ! r.{pad}
        t. ! queue ! clregions name=r ! clblur roi=* {how} !
          x264enc ! mp4mux name=out ! filesink name=target async=false {sound_branch(source)}"""
    with Playback(description, source=source, target=target) as playback:
        answers = playback.pipeline.get_by_name("answers")
        for sample in playback.samples():
            buffer = answer(as_array(sample))
            # Timestamp and segment say which frame is meant; the framing meta, where borders are.
            flags = Gst.BufferCopyFlags.TIMESTAMPS | Gst.BufferCopyFlags.META
            buffer.copy_into(sample.get_buffer(), flags, 0, sample.get_buffer().get_size())
            caps = sample.get_caps().copy()  # for the size and the frame rate
            caps.set_value("format", "GRAY8")
            answers.emit("push-sample", Gst.Sample.new(buffer, caps, sample.get_segment(), None))
        answers.emit("end-of-stream")
        playback.wait_for_end()


def main() -> None:
    match sys.argv[1:]:
        case ["boxes", source, target]:
            blur(source, target, "boxes_0", boxes_buffer, "margin=0.1")
        case ["mask", source, target]:
            # A mask's strength goes by its whole square, of which the default is far too much.
            blur(source, target, "mask_0", mask_buffer, "region-strength=0.025")
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
