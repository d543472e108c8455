"""The clvideo module, on clips that FFmpeg makes."""

import concurrent.futures
import gc
import os
import pathlib
import signal
import subprocess
import sys
import tempfile
import unittest

import numpy as np

import clvideo

ROOT = pathlib.Path(__file__).resolve().parents[2]
FOOTAGE = "/usr/share/doc/opencv-doc/examples/data/Megamind.avi"
FRAMES = np.random.default_rng(1).integers(0, 256, (10, 24, 48, 3), np.uint8)


def ffmpeg(*arguments, **more):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True, **more)


class Module(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = pathlib.Path(folder.name)
        cls.clip = cls.folder / "Ann's ! 100% clip.mov"
        ffmpeg(*"-f rawvideo -pix_fmt rgb24 -s 48x24 -r 10 -i - -c:v png".split(), cls.clip,
               input=FRAMES.tobytes())

    def read(self, source=None, **more):
        return list(clvideo.tensors(source or self.clip, width=48, height=48, batch=4, **more))

    def test_values_times_and_maps_are_right_and_outlive_the_loop(self):
        mean, std = (0.485, 0.456, 0.406), np.array([0.229, 0.224, 0.225])
        batches = self.read(mean=mean, std=std, layout="nhwc", align_y=0)
        self.assertEqual([len(batch) for batch in batches], [4, 4, 2])
        np.testing.assert_allclose(batches[2].times, [0.8, 0.9])
        arrays = [batch.data for batch in batches]
        self.assertFalse(arrays[0].flags.owndata)
        del batches
        gc.collect()
        self.read()
        np.testing.assert_allclose(np.concatenate(arrays)[:, :24], (FRAMES / 255 - mean) / std,
                                   atol=1e-4)

    def test_boxes_map_to_the_source(self):
        batch = next(clvideo.tensors(self.clip.as_uri(), width=96, height=96, type=np.float16))
        self.assertEqual((batch.data.dtype, batch.data.shape), (np.float16, (1, 3, 96, 96)))
        np.testing.assert_allclose(batch.to_source([[2, 24, 96, 72, 0.9]]), [[1, 0, 48, 24, 0.9]])
        self.assertEqual(batch.to_source(np.zeros((0, 6))).shape, (0, 6))

    def test_iterators_run_side_by_side(self):
        def codes(_):
            return np.concatenate([batch.data for batch in self.read(type="uint8", layout="nhwc")])

        with concurrent.futures.ThreadPoolExecutor(6) as pool:
            for result in pool.map(codes, range(12)):
                np.testing.assert_array_equal(result[:, 12:36], FRAMES)

    def test_leaving_early_stops_the_pipeline(self):
        for _ in clvideo.tensors(self.clip, width=8, height=8):
            break
        clvideo.tensors(self.clip, width=8, height=8)
        self.assertNotIn(self.clip, [f.resolve() for f in pathlib.Path("/proc/self/fd").iterdir()])

    def test_ctrl_c_ends_a_wait(self):
        fifo = self.folder / "silent"
        os.mkfifo(fifo)
        silent = os.open(fifo, os.O_RDWR)
        self.addCleanup(os.close, silent)
        program = f"import clvideo\nb=clvideo.tensors('fd://{silent}')\nprint(flush=True)\nnext(b)"
        with subprocess.Popen([sys.executable, "-Bc", program], pass_fds=[silent], text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
            child.stdout.readline()
            child.send_signal(signal.SIGINT)
            self.assertIn("KeyboardInterrupt", child.communicate(timeout=60)[1])

    def test_mistakes_raise_an_error_that_names_them(self):
        (self.folder / "text.mp4").write_text("This is no video.")
        (self.folder / "cut.mov").write_bytes(self.clip.read_bytes()[:9000])
        ffmpeg(*"-f lavfi -i sine=d=0.1".split(), self.folder / "sound.wav")
        ffmpeg("-i", self.clip, self.folder / "loop.gif")
        for name in ("absent.mp4", "text.mp4", "cut.mov", "sound.wav", "loop.gif"):
            with self.assertRaisesRegex(clvideo.Error, name):
                self.read(self.folder / name)
        for setting in ({"size": 3}, {"type": "int4"}, {"std": 0}, {"align_x": 2}):
            with self.assertRaisesRegex(clvideo.Error, next(iter(setting))[:5]):
                self.read(**setting)

    @unittest.skipUnless("CLVIDEO_TEST_MODEL" in os.environ, "CLVIDEO_TEST_MODEL is not set.")
    def test_the_example_finds_the_face_in_a_turned_clip(self):
        side, turned = self.folder / "side.mp4", self.folder / "turned.mp4"
        ffmpeg("-ss", 5, "-i", FOOTAGE, "-frames:v", 1, "-an", "-vf", "transpose=1", side)
        ffmpeg("-i", side, "-c", "copy", "-metadata:s:v", "rotate=90", turned)
        printed = subprocess.check_output([sys.executable, "-B", ROOT / "docs/examples/faces.py",
                                           os.environ["CLVIDEO_TEST_MODEL"], turned], text=True)
        _, x1, y1, x2, y2 = map(float, printed.split())
        np.testing.assert_allclose([x1, y1, x2, y2], [405, 150, 550, 345], atol=25)


unittest.main(verbosity=2)
