"""Holds cldeinterlace and lut against FFmpeg's filters, on real footage from opencv-doc."""
import pathlib
import subprocess
import tempfile
import unittest

import numpy

FOOTAGE = pathlib.Path("/usr/share/doc/opencv-doc/examples/data")
WIDTH, HEIGHT = 720, 528


def ffmpeg(arguments, given=None):
    command = ["ffmpeg", "-v", "error", *arguments.split(), "-f", "rawvideo", "-"]
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout


def footage(name, pixels, frames):
    crop = f"trim=start_frame=80,crop={WIDTH}:{HEIGHT}:0:0"
    return ffmpeg(f"-i {FOOTAGE / name} -vf {crop} -vsync 0 -frames:v {frames} -pix_fmt {pixels}")


def filtered_by_ffmpeg(frames, pixels, graph):
    source = f"-f rawvideo -pix_fmt {pixels} -s {WIDTH}x{HEIGHT} -i -"
    return ffmpeg(f"{source} -vf {graph} -vsync 0 -pix_fmt {pixels}", frames)


def filtered_by_us(frames, layout, element):
    pipeline = f"fdsrc ! rawvideoparse width={WIDTH} height={HEIGHT} {layout} ! {element} ! fdsink"
    command = ["gst-launch-1.0", "-q", *pipeline.split()]
    return subprocess.run(command, input=frames, stdout=subprocess.PIPE, check=True).stdout


def codes(frames):
    return numpy.frombuffer(frames, numpy.uint8).astype(numpy.int32)


def psnr(frames, truth):
    return 10 * numpy.log10(255**2 / numpy.mean((codes(frames) - codes(truth)) ** 2))


class AgainstFfmpeg(unittest.TestCase):
    def test_deinterlacing_is_as_good(self):
        for name in ("Megamind.avi", "vtest.avi"):
            truth = footage(name, "yuv420p", 16)
            for order in ("tff", "bff"):
                woven = filtered_by_ffmpeg(truth, "yuv420p", f"interlace={order}:lowpass=0")
                layout = f"format=i420 interlaced=true top-field-first={order == 'tff'}"
                for method in ("bwdif", "yadif"):
                    with self.subTest(name=name, order=order, method=method):
                        ours = filtered_by_us(woven, layout, f"cldeinterlace method={method}")
                        theirs = filtered_by_ffmpeg(woven, "yuv420p", f"{method}=1:{order}")
                        self.assertEqual(len(ours), len(truth))
                        print(name, order, method, psnr(ours, truth), psnr(theirs, truth))
                        self.assertGreater(psnr(ours, truth), psnr(theirs, truth) - 0.2)

    def test_a_lut_is_within_one_code(self):
        random = numpy.random.default_rng(1)
        frames = footage("Megamind.avi", "rgb24", 1) + random.bytes(WIDTH * HEIGHT * 3)
        for points in (2, 17, 33, 65):
            with self.subTest(points=points), tempfile.NamedTemporaryFile(suffix=".cube") as file:
                entries = random.uniform(-0.1, 1.1, (points**3, 3))
                numpy.savetxt(file.name, entries, "%f", header=f"LUT_3D_SIZE {points}", comments="")
                ours = filtered_by_us(frames, "format=rgb", f"clscale lut={file.name}")
                theirs = filtered_by_ffmpeg(frames, "rgb24", f"lut3d={file.name}")
                self.assertEqual(numpy.abs(codes(ours) - codes(theirs)).max(), 1)


if __name__ == "__main__":
    unittest.main()
