#!/usr/bin/env python3
"""faces.py MODEL VIDEO: prints the time and the corners of each face that YuNet finds."""

import sys

import cv2  # type: ignore
import numpy as np

import clvideo

net = cv2.dnn.readNetFromONNX(sys.argv[1])
for batch in clvideo.tensors(sys.argv[2], channels="bgr", scale=1, border_color=0xFF000000):
    net.setInput(batch.data)
    found = []
    for stride in (8, 16, 32):
        kind, presence, shape = net.forward([f"{name}_{stride}" for name in ("cls", "obj", "bbox")])
        scores = np.sqrt(kind * presence).ravel()
        for cell in np.flatnonzero(scores > 0.6):
            offset, size = shape.reshape(-1, 2, 2)[cell]
            centre = (np.array(divmod(cell, 640 // stride))[::-1] + offset) * stride
            sides = np.exp(size) * stride
            found.append([*(centre - sides / 2), *sides, scores[cell]])
    for kept in cv2.dnn.NMSBoxes([f[:4] for f in found], [float(f[4]) for f in found], 0.6, 0.3):
        x, y, width, height, _ = found[kept]
        print(batch.times[0], *batch.to_source([x, y, x + width, y + height]).round())
