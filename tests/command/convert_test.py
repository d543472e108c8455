"""clvideo convert, on files as people have them."""

import os
import struct
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from running import (CLICK, CORNER, MOVING, CommandTest, click_after_first_frame, ffmpeg, frames,
                     kinds, lumas, main, probe, times)


def join(result, *parts):
    Path(result).write_bytes(b"".join(Path(part).read_bytes() for part in parts))


def flat(code, more=""):
    return f"-f lavfi -i color=s=64x48:d=0.2,format=yuv420p{more},geq={code}"


class Tracks(CommandTest):
    def test_every_track_chapter_and_tag_is_kept(self):
        Path("words.srt").write_text("1\n00:00:00,200 --> 00:00:00,700\nGrüß dich\n")
        Path("tags").write_text(";FFMETADATA1\ntitle=Día\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\n"
                                "END=9\ntitle=One\n")
        ffmpeg(f"{MOVING.format(1)} {CORNER} {CLICK.format(1)} -i words.srt -i tags -map 0 -map 1 "
               "-map 2 -map 2 -map 3 -map_metadata 4 -c:a:0 ac3 -c:a:1 flac -disposition:a:0 0 "
               "-disposition:a:1 default -metadata:s:a:1 language=deu in.mkv")
        for file, sound, words in (("out.mp4", "aac", "mov_text"), ("out.mkv", "flac", "ass")):
            self.assertEqual(self.clvideo(f"convert in.mkv -o {file} --height 32"), "")
            self.assertEqual(kinds(file)[:5], ["video h264", "video h264", "audio ac3",
                                               f"audio {sound}", f"subtitle {words}"])
            found = probe(file)
            self.assertEqual([each["width"] for each in found["streams"][:2]], [48, 48])
            self.assertEqual([each["disposition"]["default"] for each in found["streams"][2:4]],
                             [0, 1])
            self.assertEqual(found["streams"][3]["tags"]["language"], "deu")
            self.assertEqual(found["format"]["tags"]["title"], "Día")
            self.assertEqual(found["chapters"][0]["tags"]["title"], "One")
            self.assertIn("Grüß dich", ffmpeg(f"-i {file} -map 0:s -f srt -").decode())
            self.assertEqual(*(ffmpeg(f"-i {f} -map 0:a:0 -c copy -f ac3 -")
                               for f in ("in.mkv", file)))
        self.assertIn("Left out: track 4 (subtitles", self.clvideo("convert in.mkv -o out.ts"))

    def test_sound_is_in_step_in_every_container(self):
        for source in ("-c:a aac in.mp4", "-c:a pcm_s16le -ar 44100 in.mov", "-c:a mp2 in.ts",
                       r"-c:a pcm_s24le -af pan=4c|c0=c0 -c:v prores four.mov",
                       "-c:a aac -af 'pan=5.1(side)|FL=c0' side.mp4"):
            ffmpeg(f"{MOVING.format(1)} {CLICK.format(1)} {source}")
            name = source.split()[-1]
            right = click_after_first_frame(name)
            for file in ("out.mp4", "out.mkv", "out.webm", "out.ts")[:1 if "pan" in source else 4]:
                with self.subTest(source=source, file=file):
                    self.clvideo(f"convert {name} -o {file} --force")
                    self.assertAlmostEqual(click_after_first_frame(file), right, delta=0.005)
                    self.assertEqual(*(probe(f)["streams"][1]["channels"] for f in (name, file)))

    def test_a_cut_made_without_encoding_keeps_its_frames(self):
        ffmpeg(f"{MOVING.format(3)} {CLICK.format(3)} whole.mp4")
        ffmpeg("-ss 0.3 -i whole.mp4 -t 2 -c copy in.mp4")
        self.clvideo("convert in.mp4 -o out.mp4 --crf 10")
        np.testing.assert_allclose(times("out.mp4"), times("in.mp4"), atol=0.001)
        self.assertAlmostEqual(*map(click_after_first_frame, ("in.mp4", "out.mp4")), delta=0.005)

    def test_sound_that_was_trimmed_off_does_not_come_back(self):
        ffmpeg(f"{MOVING.format(2)} {CLICK.format(2)} whole.mp4")
        ffmpeg("-ss 1 -i whole.mp4 -c copy in.mp4")
        for file, reading in (("out.mkv", ""), ("out.mp4", "-ignore_editlist 1")):
            self.clvideo(f"convert in.mp4 -o {file}")
            sound = np.frombuffer(ffmpeg(f"{reading} -i {file} -f f32le -"), np.float32)
            self.assertLess(abs(sound).max(), 0.01)

    def test_uneven_times_stay(self):
        ffmpeg(f"{MOVING.format(1)} -vf settb=1/1000,setpts=N*N*7 -vsync passthrough "
               "-enc_time_base 1/1000 in.mkv")
        self.clvideo("convert in.mkv -o out.mp4")
        np.testing.assert_allclose(times("out.mp4"), 0.007 * np.arange(25) ** 2, atol=1e-6)

    def test_sound_may_be_short_or_only_declared(self):
        ffmpeg(f"{MOVING.format(20)} {CLICK.format(2)} short.mp4")
        self.clvideo("convert short.mp4 -o out.mp4")
        self.assertEqual(len(frames("out.mp4")), 500)
        self.assertAlmostEqual(click_after_first_frame("out.mp4"), 0.5, delta=0.005)
        ffmpeg(f"{MOVING.format(1)} {CLICK.format(1)} -af aselect=0 none.ts")
        self.assertIn("track 1 (sound", self.clvideo("convert none.ts -o none.mp4"))
        self.assertEqual((kinds("none.mp4"), len(frames("none.mp4"))), (["video h264"], 25))

    def test_size_and_channels_may_change(self):
        ffmpeg(f"{MOVING.format(1)} -f lavfi -i anullsrc=r=48000:d=1 -c:v h264 -c:a aac a.ts")
        ffmpeg(f"-f lavfi -i color=white:64x96:d=1 {CLICK.format(1)} -af 'pan=5.1|FL=c0' "
               "-c:v h264 -c:a aac b.ts")
        join("in.ts", "a.ts", "b.ts")
        self.clvideo("convert in.ts -o out.mp4")
        pictures, when = lumas("out.mp4"), times("out.mp4")
        self.assertEqual(pictures.shape, (50, 64, 96))
        np.testing.assert_allclose(pictures[-1, 32, [10, 48, 86]], [16, 235, 16], atol=3)
        self.assertEqual(probe("out.mp4")["streams"][1]["channels"], 6)
        self.assertAlmostEqual(click_after_first_frame("out.mp4") - (when[25] - when[0]), 0.5,
                               delta=0.005)


class Pictures(CommandTest):
    def test_full_range_becomes_limited(self):
        ffmpeg(flat("8+237*floor(X/32):128:128") + " -qp 0 -color_range pc -colorspace bt709 "
               "-color_primaries bt709 -color_trc bt709 -movflags write_colr in.mp4")
        self.clvideo("convert in.mp4 -o out.mp4 --crf 1")
        self.assertEqual(list(lumas("out.mp4")[0, 9, [9, 55]]), [23, 226])
        stream = probe("out.mp4")["streams"][0]
        self.assertEqual([stream[key] for key in ("pix_fmt", "color_range", "color_space")],
                         ["yuv420p", "tv", "bt709"])

    def test_every_matrix_is_applied(self):
        ffmpeg(f"{CORNER} plain.mp4")
        plain, data = lumas("plain.mp4"), Path("plain.mp4").read_bytes()
        at = data.index(b"tkhd") + 44
        for a, b, c, d in ((0, 1, -1, 0), (0, -1, 1, 0), (-1, 0, 0, -1), (-1, 0, 0, 1),
                           (1, 0, 0, -1), (0, 1, 1, 0), (0, -1, -1, 0)):
            matrix = struct.pack(">5i", a << 16, b << 16, 0, c << 16, d << 16)
            Path("in.mp4").write_bytes(data[:at] + matrix + data[at + 20:])
            self.clvideo("convert in.mp4 -o out.mp4 --force")
            exact = plain[:, ::d, ::a] if b == 0 else plain.swapaxes(1, 2)[:, ::b, ::c]
            self.assert_like(lumas("out.mp4"), exact)

    def test_pixels_become_square_and_sides_even(self):
        for source, size in (("-vf setsar=4/3 a.mp4", (128, 64)),
                             ("-vf scale=97:65,setsar=1 -c:v png b.mov", (96, 64)),
                             ("-pix_fmt gray -c:v ffv1 c.mkv", (96, 64)), ("d.gif", (96, 64))):
            ffmpeg(f"{CORNER} {source}")
            self.clvideo(f"convert {source.split()[-1]} -o out.mp4 --force")
            picture = lumas("out.mp4")[0]
            self.assertEqual(picture.shape[::-1], size)
            np.testing.assert_allclose(picture[10, [10, -10]], [43, 235], atol=6)

    def test_hlg_that_only_an_sei_names_is_tone_mapped(self):
        common = (flat("500:512:512", "10le") + " -c:v libx265 -color_primaries bt2020 "
                  "-colorspace bt2020nc -x265-params log-level=none")
        ffmpeg(f"{common}:atc-sei=18 -color_trc bt2020-10 sei.ts")
        ffmpeg(f"{common} -color_trc arib-std-b67 named.ts")
        for name in ("sei", "named"):
            self.clvideo(f"convert {name}.ts -o {name}.mp4")
        self.assert_like(lumas("sei.mp4"), lumas("named.mp4"), 0.5)
        # BT.2100 shows that code at 50 nits, which is 0.56 of SDR's white.
        self.assertAlmostEqual(lumas("sei.mp4").mean(), 16 + 219 * 0.558, delta=2)

    def test_interlaced_video_is_not_combed(self):
        bar = r"-f lavfi -i 'color=s=96x64:r=50:d=0.4,geq=16+219*lt(X\,8+4*N):128:128'"
        ffmpeg(f"{bar} -vf framestep=2 -qp 0 right.mp4")
        for order in ("tff", "bff"):
            ffmpeg(f"{bar} -vf interlace={order}:off -flags +ildct+ilme -crf 5 in.mp4")
            self.clvideo("convert in.mp4 -o out.mp4 --force --crf 5")
            self.assert_like(lumas("out.mp4"), lumas("right.mp4"), 1)
            self.clvideo("convert in.mp4 -o out.jpg --at 0.2 --force")
            self.assertLess(abs(np.diff(lumas("out.jpg")[0], axis=0)).max(), 30)

    def test_fits_blur_and_lut(self):
        ffmpeg(f"{CORNER} in.mp4")
        Path("negative.cube").write_text("LUT_1D_SIZE 2\n1 1 1\n0 0 0\n")
        for options, codes in (("--width 64 --height 64", [16, 235]),
                               ("--width 64 --height 64 --fit crop", [235, 235]),
                               ("--lut negative.cube", [16, 16]), ("--blur 200", [91, 91])):
            self.clvideo(f"convert in.mp4 -o out.mp4 --force {options}")
            np.testing.assert_allclose(lumas("out.mp4")[0, [2, 20], -9], codes, atol=4)

    def test_at_takes_the_frame_that_shows_then(self):
        ffmpeg("-f lavfi -i color=s=64x48:r=4:d=10,geq=16+5*N:128:128 -g 8 in.mp4")
        for time, frame in (("0", 0), ("0:07.3", 29), ("9.9", 39)):
            self.clvideo(f"convert in.mp4 -o out.png --force --at {time}")
            gray = np.frombuffer(ffmpeg("-i out.png -f rawvideo -"), np.uint8).mean()
            self.assertAlmostEqual(gray, 5 * frame * 255 / 219, delta=2)
        self.assertIn("ends before", self.clvideo("convert in.mp4 -o late.png --at 11", status=1))

    def test_photos_are_upright_and_what_was_erased_stays_so(self):
        photo = Image.new("RGBA", (64, 48), (255, 255, 255, 0))
        photo.paste((255, 255, 255, 255), (0, 0, 32, 24))
        gray = Image.merge("RGB", [photo.getchannel("A")] * 3)
        for orientation, kinds_of_file in {1: "tif", 2: "png", 3: "tif", 4: "png", 5: "png",
                                           6: "jpg png tif webp", 7: "tif", 8: "webp"}.items():
            exif = Image.Exif()
            exif[274] = orientation
            gray.save("upright.png", exif=exif)
            exact = np.array(ImageOps.exif_transpose(Image.open("upright.png")), int)[..., 0]
            for kind in kinds_of_file.split():
                with self.subTest(orientation=orientation, kind=kind):
                    picture = gray if kind == "jpg" else photo
                    picture.save(f"in.{kind}", exif=exif, lossless=True, exact=True, dpi=(300, 300))
                    self.assertNotIn("pages", self.clvideo(f"convert in.{kind} -o o.png --force"))
                    self.assert_like(np.array(Image.open("o.png").convert("L")), exact)

    def test_a_picture_of_any_kind_keeps_its_codes(self):
        ramp = Image.fromarray(np.arange(256, dtype=np.uint8).reshape(16, 16))
        for mode in ("1", "L", "LA", "P", "RGB", "RGBA"):
            ramp.convert(mode).save("in.png")
            self.clvideo("convert in.png -o out.png --force")
            np.testing.assert_array_equal(*(np.array(Image.open(name).convert("RGB"))
                                            for name in ("out.png", "in.png")), err_msg=mode)

    def test_the_later_pages_of_a_tiff_are_named_as_left_out(self):
        page = Image.new("RGB", (64, 48))
        page.save("in.tif", save_all=True, append_images=[page])
        self.assertIn("the later pages", self.clvideo("convert in.tif -o out.png"))

    def test_dolby_vision_5_is_refused_by_name(self):
        ffmpeg(f"{CORNER} -c:v libx265 -x265-params log-level=none in.mp4")
        data = bytearray(Path("in.mp4").read_bytes())
        record = b"\0\0\0\x20dvcC\1\0" + struct.pack(">H", 5 << 9 | 1 << 3 | 5) + bytes(20)
        for box in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"hev1"):
            at = data.index(box, data.index(b"moov")) - 4
            struct.pack_into(">I", data, at, struct.unpack_from(">I", data, at)[0] + len(record))
        at = data.index(b"hvcC") - 4
        Path("in.mp4").write_bytes(data[:at] + record + data[at:])
        self.assertIn("Dolby Vision profile 5", self.clvideo("convert in.mp4 -o o.mp4", status=1))
        self.assertEqual(os.listdir(), ["in.mp4"])


main()
