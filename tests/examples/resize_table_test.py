"""Each row of the manual's table of OpenCV's and Pillow's resizes, against the real one."""
import pathlib
import re
import subprocess
import unittest

import cv2
import numpy
from PIL import Image

MANUAL = pathlib.Path(__file__).parents[2] / "docs" / "videoscale.md"
ROW = re.compile(r"^\| (OpenCV|Pillow) `(\w+)` \| `(.*?)` \| (\d) \|", re.M)


def ours(picture, settings, size):
    caps = "video/x-raw,format=GRAY8,framerate=1/1,width={},height={}"
    command = (f"gst-launch-1.0 -q fdsrc ! rawvideoparse format=gray8 width={picture.shape[1]} "
               f"height={picture.shape[0]} framerate=1/1 ! clscale add-borders=false {settings} ! "
               f"{caps.format(*size)} ! fdsink")
    done = subprocess.run(command.split(), input=picture.tobytes(), stdout=-1, check=True)
    return numpy.frombuffer(done.stdout, numpy.uint8).reshape(size[::-1])


def theirs(picture, library, name, size):
    if library == "OpenCV":
        return cv2.resize(picture, size, interpolation=getattr(cv2, name))
    return numpy.asarray(Image.fromarray(picture).resize(size, getattr(Image.Resampling, name)))


class ResizeTable(unittest.TestCase):
    def test_every_row(self):
        # Away from black and white, where Pillow clips between its two passes.
        picture = numpy.random.default_rng(1).integers(48, 208, (95, 124), numpy.uint8)
        rows = ROW.findall(MANUAL.read_text())
        self.assertEqual(len(rows), 8)
        for library, name, settings, limit in rows:
            for size in (36, 41), (200, 151), (124, 31):
                with self.subTest(name=name, size=size):
                    difference = ours(picture, settings, size).astype(int) - theirs(
                        picture, library, name, size)
                    if library == "Pillow":
                        difference = difference[5:-5, 5:-5]
                    self.assertLessEqual(abs(difference).max(), int(limit))


if __name__ == "__main__":
    unittest.main()
