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
from PIL import Image, ImageOps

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

    def test_a_file_that_is_cut_off_gives_its_frames_and_then_an_error(self):
        for line in ("a.mkv", "-live 1 b.webm", "c.avi", "d.flv", "e.ts", "f.m2ts", "g.ogv",
                     "h.mpg", "i.vob", "-movflags faststart j.mp4",
                     "-movflags empty_moov -g 9 k.mp4"):
            *options, name = line.split()
            whole, cut = self.folder / name, self.folder / f"cut-{name}"
            ffmpeg(*"-f lavfi -i testsrc2=s=96x64:d=3".split(), *options, whole)
            data = whole.read_bytes()
            cut.write_bytes(data[:len(data) * 2 // 3 + 101 | 1])
            with self.subTest(name):
                self.assertEqual(sum(map(len, self.read(whole))), 75)
                batches = []
                with self.assertRaisesRegex(clvideo.Error, f"{name}.* cut off"):
                    batches.extend(clvideo.tensors(cut, width=48, height=48))
                self.assertGreater(len(batches), 20)

    def test_what_a_camera_appends_is_no_sign_of_a_cut(self):
        for name in ("more.mp4", "more.mkv", "more.avi"):
            ffmpeg("-i", self.clip, "-pix_fmt", "yuv420p", self.folder / name)
            with open(self.folder / name, "ab") as file:
                file.write(b"TAG and a title")
            self.assertEqual(sum(map(len, self.read(self.folder / name))), len(FRAMES))

    def test_photos_are_upright(self):
        photo = Image.new("RGB", (48, 48))
        photo.paste((255, 255, 255), (0, 0, 32, 16))
        for orientation in range(1, 9):
            exif = Image.Exif()
            exif[274] = orientation
            for name in ("photo.jpg", "photo.png", "photo.webp"):
                photo.save(self.folder / name, exif=exif, lossless=True)
                exact = np.array(ImageOps.exif_transpose(Image.open(self.folder / name)))
                batch, = self.read(self.folder / name, type="uint8", layout="nhwc")
                np.testing.assert_allclose(batch.data[0], exact, atol=8, err_msg=name)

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
