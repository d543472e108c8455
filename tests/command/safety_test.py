"""What clvideo does with bad input, awkward names and interruptions."""

import json
import os
import pty
import resource
import signal
import socket
import subprocess
import time
from pathlib import Path

from running import CLICK, COMMAND, CORNER, MOVING, CommandTest, ffmpeg, frames, main


class Safety(CommandTest):
    def test_a_damaged_or_cut_off_input_is_never_done(self):
        for name in ("-movflags faststart a.mp4", "b.mp4", "-movflags empty_moov -g 9 c.mp4",
                     "d.mkv", "-c:v h264 e.ts", "f.avi", "-ar 44100 g.flv", "h.webm", "i.mpg"):
            ffmpeg(f"{MOVING.format(3)} {CLICK.format(3)} {name}")
            name = name.split()[-1]
            data = Path(name).read_bytes()
            third = len(data) // 3
            for kind, broken in (("cut", data[:2 * third + 1]),
                                 ("hole", data[:third] + b"\x55" * (third // 2) +
                                  data[third + third // 2:])):
                with self.subTest(name=name, kind=kind):
                    Path(kind + name).write_bytes(broken)
                    self.assertRegex(self.clvideo(f"convert {kind}{name} -o o{kind}{name}.mp4",
                                                  status=1), "damaged|whole")
                    self.assertFalse(Path(f"o{kind}{name}.mp4").exists())

    def test_what_is_no_video_is_an_error(self):
        Path("empty.mp4").touch()
        Path("notes.txt").write_text("Not a video.\n" * 200)
        os.mkfifo("pipe.mp4")
        ffmpeg(f"{CLICK.format(1)} sound.m4a")
        for name in ("empty.mp4", "notes.txt", "pipe.mp4", "sound.m4a", "absent.mp4"):
            self.assertIn(f"clvideo: {name}: ", self.clvideo(f"convert {name} -o o.mp4", status=1))

    def test_names_stay_names(self):
        ffmpeg(f"{CORNER} clip.mp4")
        ffmpeg(f"{CORNER} -frames:v 1 clip.png")
        for name in ("a b's \"c\" ! d.mp4", "http:x.mp4", "-dash.mp4", "\udcff.mp4", "%03d.png"):
            os.link("clip" + name[-4:], name)
            self.clvideo("convert --json -o", f"-{name}", "--", name)
            os.rename(f"-{name}", "plain" + name[-4:])
            self.assertEqual(len(frames("plain" + name[-4:])), 5 if name.endswith("4") else 1)
            self.assertEqual(json.loads(self.done.stdout)["files"][0]["input"],
                             name.replace("\udcff", "\ufffd"))

    def test_nothing_is_fetched(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
            Path("list.m3u8").write_text(
                f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n")
            for name in (url, "list.m3u8"):
                self.clvideo(f"convert {name} -o out.mp4", status=1)
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)

    def test_only_force_replaces_a_file_and_never_an_input(self):
        ffmpeg(f"{CORNER} in.mp4")
        os.link("in.mp4", "link.mp4")
        Path("old.mp4").write_text("old")
        self.assertIn("--force", self.clvideo("convert in.mp4 -o old.mp4", status=1))
        self.clvideo("convert old.mp4 -o link.mp4 --force", status=1)
        self.assertEqual(Path("old.mp4").read_text(), "old")
        for output in ("./in.mp4", "link.mp4", "."):
            said = self.clvideo("convert in.mp4 --force -o", output, status=2)
            self.assertIn("is an input", said)
        self.assertEqual(len(frames("link.mp4")), 5)

    def test_a_folder_is_done_although_a_file_fails(self):
        Path("in/sub").mkdir(parents=True)
        ffmpeg(f"{CORNER} in/sub/z.avi in/c.MOV")
        Path("in/b.mp4").write_text("broken")
        Path("in/notes.txt").touch()
        self.assertIn("notes.txt", self.clvideo("convert in -o in/out --json", status=1))
        self.assertEqual([(each["output"], each["status"], each.get("frames"))
                          for each in json.loads(self.done.stdout)["files"]],
                         [("in/out/b.mp4", "failed", None), ("in/out/c.MOV", "done", 5),
                          ("in/out/sub/z.avi.mp4", "done", 5)])
        os.link("in/c.MOV", "c.MOV")
        self.assertIn("both", self.clvideo("convert c.MOV in/c.MOV -o out --force", status=2))

    def test_mistakes_in_the_options_are_usage(self):
        for line, complaint in (("", "convert, redact"), ("convert a", "-o"),
                                ("convert -o o.mp4", "no input"), ("convert a -o o.xyz", ".mkv"),
                                ("convert a b -o o.mp4", "folder"),
                                ("convert a -o o.mp4 --width 1e9", "--width"),
                                ("convert a -o o.mp4 --blur 1,5", "--blur"),
                                ("convert a -o o.mp4 --at 1", ".jpg"),
                                ("convert a -o o.mp4 --zone 1,2,3,4", "--zone"),
                                ("convert a -o o.mp4 --encoder aac", "libx264"),
                                ("redact a -o o.mp4 --zone 0.1,0.1,0.5,0.5", "%"),
                                ("redact a -o o.mp4 --zone none", "x,y"),
                                ("redact a -o o.mp4 --color red", "ff0000"),
                                ("detect a -o o.mp4", ".json")):
            self.assertIn(complaint, self.clvideo(line, status=2))

    def test_a_full_disk_leaves_nothing(self):
        ffmpeg("-f lavfi -i color=s=640x480:d=4,noise=alls=90:allf=t -preset ultrafast in.mp4")
        self.assertIn("Make room", self.clvideo(
            "convert in.mp4 -o out.mp4 --encoder mpeg4", status=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**23, 2**23))))
        self.assertFalse(Path("out.mp4").exists())

    def test_a_terminal_shows_progress_and_ctrl_c_leaves_nothing(self):
        ffmpeg(f"{MOVING.format(60)} -preset ultrafast in.mp4")
        screen, terminal = pty.openpty()
        with subprocess.Popen(
            [COMMAND, "convert", "in.mp4", "-o", "out.mp4", "--width", "1280"], stderr=terminal,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        ) as run:
            os.close(terminal)
            shown, deadline = b"", time.monotonic() + 100
            while b" left" not in shown and time.monotonic() < deadline:
                shown += os.read(screen, 100)
            run.send_signal(signal.SIGINT)
        os.close(screen)
        self.assertEqual((run.returncode, os.listdir()), (-signal.SIGINT, ["in.mp4"]))


main()
