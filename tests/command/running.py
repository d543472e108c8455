"""Runs clvideo, whose path is the first argument, and judges its files by FFmpeg's programs."""

import json
import os
import pathlib
import shlex
import subprocess
import sys
import tempfile
import unittest

import numpy as np

COMMAND = os.path.realpath(sys.argv[1])
HERE = pathlib.Path(__file__).resolve().parent
# Dark but for its top right quarter, which no turn or flip leaves in place with its shape.
CORNER = "-f lavfi -i color=0x202020:96x64:d=0.2,drawbox=48:0:48:32:white:fill"
MOVING = "-f lavfi -i testsrc2=96x64:r=25:d={}"
# A click after half a second.
CLICK = r"-f lavfi -i aevalsrc='between(t\,0.5\,0.502)*0.9:s=48000:d={}'"


def ffmpeg(line, **more):
    return subprocess.run(["ffmpeg", "-v", "error", "-y", *shlex.split(line)], check=True,
                          stdout=subprocess.PIPE, **more).stdout


def probe(file, *more):
    return json.loads(subprocess.check_output(
        ["ffprobe", "-v", "error", "-of", "json", "-show_streams", "-show_format",
         "-show_chapters", *more, f"file:{file}"]))


def kinds(file):
    return [f"{each['codec_type']} {each.get('codec_name')}" for each in probe(file)["streams"]]


def frames(file, track="v:0"):
    return probe(file, "-select_streams", track, "-show_frames")["frames"]


def times(file, track="v:0"):
    return np.array([float(each["best_effort_timestamp_time"]) for each in frames(file, track)])


def lumas(file, track="v:0"):
    """In the file's own codes, and turned as a player turns them. Any decoding error raises."""
    first = ffmpeg(f"-i {file} -map 0:{track} -frames:v 1 -f image2pipe -c:v pgm -")
    width, height = map(int, first.split()[1:3])
    codes = ffmpeg(f"-xerror -i {file} -map 0:{track} -vsync passthrough -vf extractplanes=y "
                   "-f rawvideo -")
    return np.frombuffer(codes, np.uint8).reshape(-1, height, width).astype(float)


def click_after_first_frame(file, track="a:0"):
    sound = frames(file, track)
    rate = int(probe(file, "-select_streams", track)["streams"][0]["sample_rate"])
    samples = np.frombuffer(ffmpeg(f"-xerror -i {file} -map 0:{track} -af pan=1c|c0=c0+c2 "
                                   "-f f32le -"), np.float32)
    index = np.argmax(abs(samples) > 0.5 * abs(samples).max())
    for frame in sound:
        if index < frame["nb_samples"]:
            return float(frame["best_effort_timestamp_time"]) + index / rate - times(file)[0]
        index -= frame["nb_samples"]


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)

    def clvideo(self, line, *words, status=0, **more):
        """Returns standard error."""
        self.done = subprocess.run([COMMAND, *shlex.split(line), *words], capture_output=True,
                                   text=True, errors="replace", timeout=120, **more)
        self.assertEqual(self.done.returncode, status, self.done.stderr)
        self.assertEqual(list(pathlib.Path().rglob(".clvideo*")), [])
        return self.done.stderr

    def assert_like(self, result, exact, codes=2):
        self.assertEqual(result.shape, exact.shape)
        self.assertLess(abs(result - exact).mean(axis=(-2, -1)).max(), codes)


def main():
    unittest.main(argv=sys.argv[:1] + sys.argv[2:], verbosity=2)
