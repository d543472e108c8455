"""clvideo redact and detect, and the boxes file."""

import json
import os
import unittest
from pathlib import Path

import numpy as np

from running import CLICK, HERE, CommandTest, ffmpeg, kinds, lumas, main

WHITE = "-f lavfi -i color=white:320x180:d=4"
# What version 1 means never changes, so neither does this file.
SAMPLE = (HERE / "boxes-1.json").read_text()
MODEL = os.environ.get("CLVIDEO_TEST_MODEL")


class Redact(CommandTest):
    def test_only_picture_and_sound_are_written(self):
        Path("words.srt").write_text("1\n00:00:00,200 --> 00:00:00,700\nSECRET\n")
        Path("tags").write_text(";FFMETADATA1\ntitle=SECRET\nlocation=+52.5+013.4/\n[CHAPTER]\n"
                                "TIMEBASE=1/10\nSTART=0\nEND=9\ntitle=SECRET\n")
        ffmpeg(f"{WHITE} -frames:v 1 cover.jpg")
        ffmpeg(f"{WHITE} {CLICK.format(1)} -i words.srt -i cover.jpg -i tags -map 0 -map 0 -map 1 "
               "-map 2 -map 3 -map_metadata 4 -c:s mov_text -c:v:2 copy -disposition:v:2 "
               "attached_pic -metadata:s:a handler_name=SECRET -metadata creation_time=2020-02-02 "
               "in.mp4")
        for file in ("out.mp4", "out.mkv"):
            said = self.clvideo(f"redact in.mp4 -o {file} --zone 0,0,50%,50% --zone 90%,0,32,32 "
                                "--color 000000")
            for left_out in ("cover picture", "subtitles", "the tags", "the chapters"):
                self.assertIn(left_out, said)
            self.assertEqual(kinds(file), ["video h264", "video h264", "audio aac"])
            self.assertNotRegex(Path(file).read_bytes(), rb"SECRET|loci|52\.5")
            self.assertNotIn(b"2020", ffmpeg(f"-i {file} -f ffmetadata -"))
            exact = np.full((100, 180, 320), 235.0)
            exact[:, :90, :160] = exact[:, :32, 288:] = 16
            for track in ("v:0", "v:1"):
                self.assert_like(lumas(file, track), exact, 0.5)
        self.clvideo("redact in.mp4 -o silent.mp4 --zone 0,0,9,9 --no-sound")
        self.assertEqual(kinds("silent.mp4"), ["video h264"] * 2)

    def test_a_zone_outside_the_picture_is_an_error(self):
        ffmpeg(f"{WHITE} -t 0.1 in.mp4")
        self.assertIn("outside", self.clvideo("redact in.mp4 -o o.mp4 --zone 900,0,9,9", status=1))
        self.assertEqual(os.listdir(), ["in.mp4"])

    def test_version_1_reads_the_same_as_editors_save_it(self):
        ffmpeg(f"{WHITE} -output_ts_offset 5 in.mkv")
        line = "redact in.mkv -o out.mp4 --force --boxes boxes.json --method fill --crf 0"
        Path("boxes.json").write_text(SAMPLE)
        self.clvideo(line)
        covered = lumas("out.mp4") < 100
        # At 1.4 s, with a quarter of its size as a margin, in a picture of half the size.
        self.assertTrue(covered[35, 10:70, 90:150].all())
        self.assertFalse(covered[35, :, :60].any() or covered[35, :, 180:].any())
        self.assertEqual([covered[frame, :80].any() for frame in (10, 14, 61, 65)],
                         [False, True, True, False])
        self.assertFalse(covered[:, 110:, :80].any())
        self.assertTrue(covered[64:87, 120:160, 140:180].all())
        right = Path("out.mp4").read_bytes()
        for saved in ("\ufeff" + SAMPLE.replace("\n", "\r\n"),
                      json.dumps(json.loads(SAMPLE), indent="\t", sort_keys=True)):
            Path("boxes.json").write_bytes(saved.encode())
            self.clvideo(line)
            self.assertEqual(Path("out.mp4").read_bytes(), right)

    def test_a_mistake_in_the_boxes_names_its_place(self):
        ffmpeg(f"{WHITE} in.mp4")
        for right, wrong, complaint in (
                ('"x": 440,', '"x": 440', "line 4"), ('"x": 440,', "", r'\(id 1\), box 2 .*"x"'),
                ("true", '"yes"', r"track 2 \(id 2\).*keep"), ("2.0", "0.5", "box 2 is no later"),
                ("3.01", "3010", "track 3 .*seconds"),
                ('"x": 280', '"x": 700', "track 3 .*outside"),
                ('"width": 640', '"width": 360', "360x360"), ('s": 1', 's": 2', "later version"),
                ('80, "height": 80}]}]', '0.2, "height": 0.3}]}]', "fractions"),
                (SAMPLE, "", "object"), (SAMPLE, "[" * 99999, "brackets"),
                (SAMPLE, SAMPLE[:200], "line 4"), (SAMPLE, SAMPLE + SAMPLE, "line")):
            with self.subTest(wrong=wrong[:40]):
                Path("boxes.json").write_text(SAMPLE.replace(right, wrong))
                self.assertRegex(self.clvideo("redact in.mp4 -o o.mp4 --boxes boxes.json",
                                              status=1), complaint)
        Path("boxes.json").write_text(SAMPLE, "utf-16")
        self.assertIn("UTF-8", self.clvideo("redact in.mp4 -o o.mp4 --boxes boxes.json", status=1))

    def test_with_nothing_to_cover_nothing_is_written(self):
        ffmpeg(f"{WHITE} -t 0.1 in.mp4")
        Path("none.json").write_text('{"clvideo-boxes":1,"width":16,"height":9,"tracks":[]}')
        self.clvideo("redact in.mp4 -o out.mp4 --boxes none.json", status=3)
        self.assertFalse(Path("out.mp4").exists())
        self.clvideo("redact in.mp4 -o out.mp4 --boxes none.json --allow-empty")
        self.assert_like(lumas("out.mp4"), lumas("in.mp4"))

    @unittest.skipUnless(MODEL, "CLVIDEO_TEST_MODEL is not set.")
    def test_keeping_a_face_does_not_uncover_the_one_after_a_cut(self):
        # The second shot has its face in the same place.
        ffmpeg(f"-loop 1 -r 4 -t 3 -i {HERE}/../../docs/images/scene.png -pix_fmt yuv420p -vf "
               r"scale=640:360,eq=brightness=-0.15:enable='gte(t\,1.5)' -colorspace bt709 in.mp4")
        self.clvideo(f"detect in.mp4 -o boxes.json --preview preview.mp4 --model {MODEL}")
        boxes = json.loads(Path("boxes.json").read_text())
        self.assertEqual([[box["time"] for box in track["boxes"]] for track in boxes["tracks"]],
                         [[0, 1.25], [1.5, 2.75]])
        face, clear = boxes["tracks"][0]["boxes"][0], lumas("in.mp4")
        drawn = abs(lumas("preview.mp4")[0] - clear[0]) > 15
        self.assertGreater(drawn[face["y"] - 1, face["x"]:face["x"] + face["width"]].mean(), 0.5)
        boxes["tracks"][0]["keep"] = True
        Path("boxes.json").write_text(json.dumps(boxes))
        self.clvideo("redact in.mp4 -o kept.mp4 --boxes boxes.json --method fill")
        self.assert_like(lumas("kept.mp4")[:3], clear[:3])
        self.assertLess(lumas("kept.mp4")[6:, 120:190, 290:350].max(), 24)
        self.clvideo(f"redact in.mp4 -o all.mp4 --model {MODEL} --method fill")
        self.assertLess(lumas("all.mp4")[:, 120:190, 290:350].max(), 24)
        self.assertIn("yunet_n_640", self.clvideo("redact in.mp4 -o o.mp4 --model no", status=1))


main()
