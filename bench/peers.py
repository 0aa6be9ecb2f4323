"""Times Python's kernels beside halfbox's, on one thread, in fp32, taking turns.

    pip install opencv-python powerboxes torchvision
    python bench/peers.py
"""

import tempfile
from collections.abc import Callable
from statistics import median
from typing import Any

import cv2
import numpy as np
import powerboxes
import torch
import torchvision
from client import ask, halfbox, milliseconds
from torch.nn import functional

ROUNDS = 3
Peers = dict[str, Callable[[], Any]]


def nms_peers(boxes: np.ndarray, scores: np.ndarray, iou: float, threshold: float) -> Peers:
    def by_class(keep: Callable[[np.ndarray, np.ndarray], Any]) -> Callable[[], int]:
        def run() -> int:
            passing = (np.flatnonzero(row > threshold) for row in scores)
            return sum(len(keep(boxes[at], row[at])) for at, row in zip(passing, scores) if len(at))

        return run

    def opencv(corners: np.ndarray, values: np.ndarray) -> Any:
        sized = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
        return cv2.dnn.NMSBoxes(sized, values, threshold, iou)

    peers = {
        "torchvision": by_class(lambda b, s: torchvision.ops.nms(torch.from_numpy(b), torch.from_numpy(s), iou)),
        "OpenCV": by_class(opencv),
        "powerboxes": by_class(lambda b, s: powerboxes.nms(b, s.astype(float), iou, 0)),
        "powerboxes' R-tree": by_class(lambda b, s: powerboxes.rtree_nms(b, s.astype(float), iou, 0)),
    }
    counts = [peer() for peer in peers.values()]
    assert max(counts) <= 1.01 * min(counts), f"The peers keep different numbers of boxes: {counts}"
    return peers


def resize_peers(planes: np.ndarray, mode: str, size: list[int]) -> Peers:
    torch_mode, flag = ("bilinear", cv2.INTER_LINEAR) if mode == "linear" else (mode, cv2.INTER_NEAREST)
    output = np.empty([len(planes), *size], np.float32)
    return {
        "PyTorch": lambda: functional.interpolate(torch.from_numpy(planes)[None], size, mode=torch_mode),
        "OpenCV": lambda: [cv2.resize(a, size[::-1], b, interpolation=flag) for a, b in zip(planes, output)],
    }


def peers_for(workload: dict[str, Any]) -> Peers:
    inputs = [np.fromfile(each["path"], np.float32).reshape(each["dims"])[0] for each in workload["inputs"]]
    constants = workload["constants"]
    if workload["op"] == "NonMaxSuppression":
        return nms_peers(*inputs, constants[1][0], constants[2][0])
    if workload["op"] == "Resize":
        return resize_peers(inputs[0], workload["mode"], constants[2][2:])
    return {"PyTorch": lambda: functional.hardsigmoid(torch.from_numpy(inputs[0]))}


def compare_kernels() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for workload in ask("describe", folder):
            peers = peers_for(workload)
            ratios: dict[str, list[float]] = {name: [] for name in peers}
            for _ in range(ROUNDS):
                ours = ask("kernel", workload["name"])
                for name, peer in peers.items():
                    ratios[name].append(milliseconds(peer) / ours)
            print(workload["name"], {name: round(median(each), 1) for name, each in ratios.items()})


if __name__ == "__main__":
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    print("Each figure is the peer's time over halfbox's.")
    compare_kernels()
    halfbox.communicate()
