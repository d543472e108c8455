#!/usr/bin/env python3
"""command.py CLVIDEO [MINUTES...]: times clvideo convert beside ffmpeg, and reads its memory."""

import os
import subprocess
import sys
import tempfile
import time

CLVIDEO = os.path.realpath(sys.argv[1])
FFMPEG = "ffmpeg -v error -y"
TONE_MAP = ("zscale=w=1920:h=1080:f=bilinear:t=linear:npl=203,format=gbrpf32le,zscale=p=709,"
            "tonemap=mobius:desat=0:peak=4.93,zscale=t=709:m=709:r=tv,format=yuv420p")
PQ = "-pix_fmt yuv420p10le -color_trc smpte2084 -color_primaries bt2020 -colorspace bt2020nc"


def cost(line, runs=1):
    """The least seconds, and the peak in MB."""
    costs = []
    for _ in range(runs):
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(line.split()).pid, 0)
        assert status == 0, line
        costs.append((time.perf_counter() - start, usage.ru_maxrss // 1000))
    return min(costs)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for name, source, frames, height, peer in (
        ("4K HDR to 1080p", f"3840x2160 {PQ}", 40, 1080, TONE_MAP),
        ("1080p to 720p", "1920x1080", 120, 720, "scale=1280:720:flags=bilinear"),
    ):
        cost(f"{FFMPEG} -f lavfi -i testsrc2={source} -frames:v {frames} -preset ultrafast in.mp4")
        ours = cost(f"{CLVIDEO} convert in.mp4 -o out.mp4 --force --height {height}", 2)[0]
        theirs = cost(f"{FFMPEG} -i in.mp4 -vf {peer} -crf 20 out.mp4", 2)[0]
        print(f"{name}: clvideo {frames / ours:.1f}, ffmpeg {frames / theirs:.1f} frames a second")
    cost(f"{FFMPEG} -f lavfi -i testsrc2=64x48:d=60 -f lavfi -i sine=d=60 minute.mp4")
    for minutes in map(int, sys.argv[2:] or (1, 6, 60)):
        cost(f"{FFMPEG} -stream_loop {minutes - 1} -i minute.mp4 -c copy in.mkv")
        peak = cost(f"{CLVIDEO} convert in.mkv -o out.mp4 --force --height 32")[1]
        print(f"{minutes} minutes of 64x48 with sound: {peak} MB", flush=True)
