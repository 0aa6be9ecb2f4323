"""What a careful user writes in Python. contender.js says what it is sent, and what it answers.

The frames go to the GPU as bytes. PyTorch letterboxes them there, onnxruntime-gpu reads and writes
PyTorch's memory, and torchvision's NMS runs once for the whole batch. Only the boxes come back.
"""

import json
import sys
import time
from typing import Any

import numpy as np
import onnxruntime
import torch
from torch.nn import functional
from torchvision.ops import batched_nms, box_convert

PROVIDERS = {"cuda": "CUDAExecutionProvider", "cpu": "CPUExecutionProvider"}
TYPES = {"tensor(float)": (torch.float32, np.float32), "tensor(float16)": (torch.float16, np.float16)}
LOG_ONLY_FATAL = 4


class Pipeline:
    """Each image's result is an array of rows: x1, y1, x2, y2, score and class."""

    def __init__(self, setup: dict[str, Any]) -> None:
        self.device, self.batch = setup["peerDevice"], setup["batchSize"]
        self.plan, self.placement = setup["plan"], setup["placement"]
        self.recipe = self.plan["geometry"]["preprocessing"]
        self.defaults = self.plan["defaults"]
        self.session = self.load(setup["peerModel"])
        self.binding = self.session.io_binding()
        shape = (self.batch, setup["frame"]["height"], setup["frame"]["width"], 3)
        self.pixels = torch.empty(shape, dtype=torch.uint8, device=self.device)
        self.bind_input()
        self.head = self.bind_head() if self.plan["family"] in ("yolov5", "yolov8") else None

    def load(self, model: str) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = LOG_ONLY_FATAL
        session = onnxruntime.InferenceSession(model, options, providers=[PROVIDERS[self.device]])
        assert session.get_providers()[0] == PROVIDERS[self.device], "onnxruntime has fallen back to the CPU."
        session.disable_fallback()
        return session

    def bind_input(self) -> None:
        port, size = self.session.get_inputs()[0], self.placement["networkInput"]
        dtype, element = TYPES[port.type]
        mean, std = (torch.tensor(self.recipe[key], device=self.device).view(3, 1, 1) for key in ("mean", "std"))
        self.scale, self.offset = (1 / std).to(dtype), (-mean / std).to(dtype)
        # A fixed batch may be larger than ours.
        fixed = port.shape[0] if len(port.shape) == 4 and isinstance(port.shape[0], int) else 0
        shape = (max(self.batch, fixed), 3, size["height"], size["width"])
        self.canvas = torch.zeros(shape, dtype=dtype, device=self.device)
        if self.recipe["padding"] != "mean":
            self.canvas += (self.recipe["padding"] - mean) / std
        top, left, height, width = (self.placement[key] for key in ("top", "left", "height", "width"))
        self.window = self.canvas[: self.batch, :, top : top + height, left : left + width]
        self.binding.bind_input(port.name, self.device, 0, element, shape[-len(port.shape) :], self.canvas.data_ptr())

    def bind_head(self) -> torch.Tensor:
        port = self.session.get_outputs()[0]
        dtype, element = TYPES[port.type]
        # One run gives the shape, which a dynamic model does not declare.
        self.binding.bind_output(port.name)
        self.infer()
        head = torch.empty(self.binding.get_outputs()[0].shape(), dtype=dtype, device=self.device)
        self.binding.bind_output(port.name, self.device, 0, element, tuple(head.shape), head.data_ptr())
        return head

    def infer(self) -> None:
        # The runtime has a stream of its own, and waits for that before it returns.
        if self.device == "cuda":
            torch.cuda.synchronize()
        self.session.run_with_iobinding(self.binding)

    def letterbox(self, frames: list[torch.Tensor]) -> None:
        for place, frame in zip(self.pixels, frames, strict=True):
            place.copy_(frame)
        planes = self.pixels.permute(0, 3, 1, 2).to(self.canvas.dtype)
        if planes.shape != self.window.shape:
            planes = functional.interpolate(planes, self.window.shape[2:], mode="bilinear")
        self.window.copy_(torch.addcmul(self.offset, planes.flip(1) if self.recipe["order"] == "bgr" else planes, self.scale))

    def select(self, head: torch.Tensor) -> list[np.ndarray]:
        has_objectness = self.plan["family"] == "yolov5"
        proposals = (head if has_objectness else head.transpose(1, 2))[: self.batch]
        scores, classes = proposals[..., 4 + has_objectness :].max(2)
        if has_objectness:
            scores = scores * proposals[..., 4]
        items, cells = torch.nonzero(scores > self.defaults["scoreThreshold"], as_tuple=True)
        scores, classes = scores[items, cells].float(), classes[items, cells]
        boxes = box_convert(proposals[items, cells, :4].float(), "cxcywh", "xyxy")
        kept = batched_nms(boxes, scores, items * proposals.shape[2] + classes, self.defaults["iouThreshold"])
        rows = torch.column_stack([boxes, scores, classes, items])[kept].cpu().numpy()
        return [rows[rows[:, 6] == item, :6][: self.defaults["maxDetections"]] for item in range(self.batch)]

    def selected_by_graph(self) -> list[np.ndarray]:
        # The number of boxes changes from run to run, so the outputs are bound anew.
        for port in self.session.get_outputs():
            self.binding.bind_output(port.name)
        self.infer()
        outputs = [each.astype(np.float32) for each in self.binding.copy_outputs_to_cpu()]
        if self.plan["family"] == "yolort":
            scores, classes, boxes = outputs[:3]
            return [np.column_stack([boxes, scores, classes])]
        return [rows[rows[:, 4] > self.defaults["scoreThreshold"]] for rows in outputs[0][: self.batch]]

    def detect(self, frames: list[torch.Tensor]) -> list[np.ndarray]:
        self.letterbox(frames)
        if self.head is None:
            found = self.selected_by_graph()
        else:
            self.infer()
            found = self.select(self.head)
        left, top, x_scale, y_scale = self.placement["mapping"]
        return [(rows - [left, top, left, top, 0, 0]) / [x_scale, y_scale, x_scale, y_scale, 1, 1] for rows in found]


def outcome_of(rows: np.ndarray) -> dict[str, Any]:
    return {"boxes": [{"box": row[:4], "score": row[4], "classId": int(row[5])} for row in rows.tolist()]}


@torch.inference_mode()
def main() -> None:
    setup = json.loads(sys.stdin.readline())
    pipeline, batch = Pipeline(setup), setup["batchSize"]
    frame = np.fromfile(setup["framePath"], np.uint8).reshape(pipeline.pixels.shape[1:])
    frames = [torch.from_numpy(frame.copy()) for _ in range(setup["frames"])]
    for calls in sys.stdin:
        milliseconds, found = [], []
        for _ in range(int(calls)):
            start = time.perf_counter()
            found = [rows for first in range(0, len(frames), batch) for rows in pipeline.detect(frames[first : first + batch])]
            milliseconds.append(1000 * (time.perf_counter() - start))
        print(json.dumps({"milliseconds": milliseconds, "outcomes": [outcome_of(rows) for rows in found]}), flush=True)


if __name__ == "__main__":
    main()
