#!/usr/bin/env python3
"""torch_peer.py CLIP: PyTorch's rates for the tensor cases, and a model on the clvideo module.

CLIP is 1080p H.264 with no container. It needs a CUDA GPU, torchvision and the module.
"""

import pathlib
import sys
import tempfile
import threading
import time

import torch
import torch.nn.functional as F
import torchvision

import clvideo

BT709 = torch.tensor([[1.164, 0, 1.793], [1.164, -0.213, -0.533], [1.164, 2.112, 0]])
TO_RGB = (BT709 / 255).cuda().half()[:, :, None, None]
OFFSET = -(TO_RGB[:, :, 0, 0] @ torch.tensor([16, 128, 128]).cuda().half())
IMAGENET = dict(mean=(0.485, 0.456, 0.406), std=(0.229, 0.224, 0.225))


def rate(step, frames, seconds=2):
    for limit in (seconds / 2, seconds):
        start, count = time.perf_counter(), 0
        while time.perf_counter() - start < limit:
            step()
            torch.cuda.synchronize()
            count += frames
    return round(count / (time.perf_counter() - start))


def rgb_of(nv12, size):
    """It scales before it converts, which is the faster order."""
    luma = nv12[:, None, :1080].half()
    chroma = nv12[:, 1080:].reshape(-1, 540, 960, 2).permute(0, 3, 1, 2).half()
    planes = [p if p.shape[2:] == size else F.interpolate(p, size, mode="bilinear")
              for p in (luma, chroma)]
    return F.conv2d(torch.cat(planes, 1), TO_RGB, OFFSET).clamp_(0, 1)


def peers():
    host = torch.randint(0, 256, (8, 1620, 1920), dtype=torch.uint8).pin_memory()
    frames = host.cuda()
    corners = torch.rand(256, 2).cuda() * 800
    sides = (48 + 6 * (torch.arange(256).cuda() % 32))[:, None] * torch.tensor([1, 1.25]).cuda()
    boxes = torch.cat([torch.arange(256).cuda()[:, None] // 32, corners, corners + sides], 1).half()

    def letterbox():
        F.pad(rgb_of(host.cuda(non_blocking=True), (360, 640)), (0, 0, 140, 140), value=114 / 255)

    print("tensor-batches", rate(letterbox, 8))
    print("tensor-crops",
          rate(lambda: torchvision.ops.roi_align(rgb_of(frames, (1080, 1920)), boxes, 112), 8))


def check(model, clip):
    settings = dict(width=224, height=224, fit="crop", type="float16", batch=8, **IMAGENET)
    worst = 0
    for ours, on_host in zip(clvideo.tensors(clip, device="cuda", **settings),
                             clvideo.tensors(clip, **settings)):
        values = torch.as_tensor(ours.data, device="cuda")
        assert values.data_ptr() == ours.data.__cuda_array_interface__["data"][0]
        assert model(values).isfinite().all()
        worst = max(worst, (values.cpu() - torch.as_tensor(on_host.data)).abs().max().item())
    print("largest difference between CUDA and host batches", worst)


def beside_streams(model, clip):
    pictures = torch.rand(256, 3, 224, 224).cuda().half()
    done, started = threading.Event(), threading.Barrier(17, timeout=60)

    def stream():
        start = None
        for count, _ in enumerate(clvideo.tensors(clip, type="float16", batch=8, device="cuda")):
            if start is None:
                started.wait()
                start = time.perf_counter()
            if done.wait(start + count * 8 / 30 - time.perf_counter()):
                return
        raise RuntimeError("The clip is too short.")

    print("resnet50 alone", rate(lambda: model(pictures), 256))
    for _ in range(16):
        threading.Thread(target=stream).start()
    try:
        started.wait()
        print("resnet50 beside sixteen streams of 30 a second", rate(lambda: model(pictures), 256))
    finally:
        done.set()


print(torch.cuda.get_device_name(), "PyTorch", torch.__version__)
with torch.inference_mode(), tempfile.NamedTemporaryFile(suffix=".h264") as looped:
    peers()
    resnet = torchvision.models.resnet50().cuda().half().eval()
    check(resnet, sys.argv[1])
    looped.write(pathlib.Path(sys.argv[1]).read_bytes() * 20)
    looped.flush()
    beside_streams(resnet, looped.name)
