"""Ultralytics' side of bench/video.js. Prints its frames a second."""

import sys
import time

from ultralytics import YOLO

model, clip, *tracker = sys.argv[1:]
options = {"tracker": tracker[0]} if tracker else {}
results = YOLO(model, task="detect").track(clip, stream=True, verbose=False, device="cpu", **options)
next(results)
start = time.perf_counter()
frames = sum(1 for _ in results)
print(frames / (time.perf_counter() - start))
