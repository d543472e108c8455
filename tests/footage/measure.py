#!/usr/bin/python3
"""measure.py FOLDER [PROPERTY=VALUE...]: counts the frames on which clredact leaves a face clear.

FOLDER holds the clips. Each has a file of labels beside this script, whose first line says where
to get it. In one, `frames` is the range in which every face is labelled, and each `face` has lines
of frame, x, y, width and height, between which it moves evenly.
"""
import sys
from pathlib import Path

import gi
import numpy as np

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

# A face is clear if less of the box round its eyes, nose and mouth is covered.
COVERED = 0.9


def read_labels(path):
    frames, faces = None, []
    for line in path.read_text().splitlines():
        words = line.split()
        if words[:1] == ["frames"]:
            frames = range(int(words[1]), int(words[2]) + 1)
        elif words == ["face"]:
            faces.append([])
        elif words and words[0].isdigit():
            faces[-1].append([float(word) for word in words])
    return frames, [np.array(face) for face in faces]


def boxes_at(faces, frame):
    for keys in faces:
        if keys[0, 0] <= frame <= keys[-1, 0]:
            yield [round(np.interp(frame, keys[:, 0], keys[:, i])) for i in range(1, 5)]


def covered_pixels(clip, properties):
    """Fills with magenta, which the clips lack, and reads back where that went."""
    pipeline = Gst.parse_launch(
        "filesrc name=in ! decodebin ! clredact name=redact method=fill color=0xffff00ff ! "
        "videoconvert ! video/x-raw,format=RGBx ! appsink name=out sync=false max-buffers=2"
    )
    pipeline.get_by_name("in").set_property("location", str(clip))
    for each in properties:
        Gst.util_set_object_arg(pipeline.get_by_name("redact"), *each.split("=", 1))
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while sample := pipeline.get_by_name("out").emit("try-pull-sample", 60 * Gst.SECOND):
            width = sample.get_caps().get_structure(0).get_value("width")
            data = sample.get_buffer().extract_dup(0, sample.get_buffer().get_size())
            rgb = np.frombuffer(data, np.uint8).reshape(-1, width, 4)
            yield (rgb[..., 0] > 200) & (rgb[..., 1] < 70) & (rgb[..., 2] > 200)
        if error := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
            sys.exit(error.parse_error()[0].message)
    finally:
        pipeline.set_state(Gst.State.NULL)


def measure(clip, labels, properties):
    frames, faces = read_labels(labels)
    clear, shares = [], []
    for number, covered in zip(range(frames.stop), covered_pixels(clip, properties)):
        if number not in frames:
            continue
        shares.append(covered.mean())
        boxes = boxes_at(faces, number)
        if any(covered[y:y + h, x:x + w].mean() < COVERED for x, y, w, h in boxes):
            clear.append(number)
    if len(shares) != len(frames):
        sys.exit(f"{clip} has too few frames. Get the file that {labels} names.")
    return clear, shares


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    Gst.init(None)
    clear_in_all, shares_in_all = 0, []
    for clip in sorted(Path(sys.argv[1]).iterdir()):
        labels = Path(__file__).with_name(clip.stem + ".txt")
        if clip.suffix == ".txt" or not labels.exists():
            continue
        clear, shares = measure(clip, labels, sys.argv[2:])
        print(f"{clip.name}: {len(clear)} of {len(shares)} frames clear, "
              f"{np.mean(shares):.1%} covered", clear, flush=True)
        clear_in_all += len(clear)
        shares_in_all += shares
    if not shares_in_all:
        sys.exit(f"{sys.argv[1]} has none of the labelled clips.")
    print(f"In all: {clear_in_all} of {len(shares_in_all)} frames clear "
          f"({clear_in_all / len(shares_in_all):.1%}), {np.mean(shares_in_all):.1%} covered")


if __name__ == "__main__":
    main()
