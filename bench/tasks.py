"""Times halfbox and Ultralytics' predict on the same ONNX file and 1080p frame, taking turns.

    pip install onnxruntime ultralytics
    python bench/tasks.py [--threads N] [--rounds N] IMAGE MODEL.onnx...

Both go from pixels to the 20 best objects, with any masks at the frame's resolution.
"""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
import onnxruntime
import torch
from client import ask, halfbox, medians_in_turns, milliseconds
from ultralytics import YOLO

OBJECTS = 20


def compare(model: str, frame: np.ndarray, image: str, threads: int, rounds: int) -> None:
    # Ultralytics has no setting for the runtime's threads.
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession
    task = session(model).get_modelmeta().custom_metadata_map["task"]
    yolo = YOLO(model, task=task)

    def predict(threshold: float):
        return yolo(frame, conf=threshold, max_det=OBJECTS, retina_masks=True, verbose=False)[0]

    with patch.object(onnxruntime, "InferenceSession", lambda path, *_, **__: session(path, settings)):
        best = predict(0.001)
    torch.set_num_threads(threads)
    cv2.setNumThreads(threads)
    threshold = min(0.25, 0.9 * float((best.obb or best.boxes).conf.min()))

    sides = {"Ultralytics": lambda: milliseconds(lambda: predict(threshold), 1)}
    counts = {"Ultralytics": len(predict(threshold))}
    for precision in ["fp32", "fp16"]:
        options = {"precision": precision, "threads": threads, "scoreThreshold": threshold, "maxDetections": OBJECTS}
        sides[f"halfbox, {precision}"] = lambda options=options: ask("detect", model, image, options)["ms"]
        counts[f"halfbox, {precision}"] = ask("detect", model, image, options)["count"]

    times = medians_in_turns(sides, rounds, threads)
    print(Path(model).name)
    for name, ms in times.items():
        ratio = times["Ultralytics"] / ms
        print(f"  {name:14}{counts[name]:3} objects {ms:7.1f} ms {ratio:5.2f} times Ultralytics' speed")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("image")
    parser.add_argument("models", nargs="+")
    flags = parser.parse_args()
    frame = cv2.resize(cv2.imread(flags.image), (1920, 1080))
    with tempfile.TemporaryDirectory() as folder:
        image = str(Path(folder, "frame.png"))
        cv2.imwrite(image, frame)
        for model in flags.models:
            compare(model, frame, image, flags.threads, flags.rounds)
    halfbox.communicate()


if __name__ == "__main__":
    main()
