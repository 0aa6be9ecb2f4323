"""Runs a model through the CUDA kernels and through the CPU's, with its other nodes on the CPU."""

from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image


def feeds_for(session: onnxruntime.InferenceSession, photo: Path) -> dict[str, np.ndarray]:
    port = session.get_inputs()[0]
    image = Image.open(photo).convert("RGB")
    height, width = port.shape[-2:]
    if isinstance(width, int):
        image = image.resize((width, height))
    planes = np.asarray(image).transpose(2, 0, 1) / 255
    planes = planes.astype(np.float16 if port.type == "tensor(float16)" else np.float32)
    return {port.name: planes if len(port.shape) == 3 else planes[None]}


def compare_model(folder: Path, model: Path, photo: Path) -> None:
    def outputs(library: str) -> list[np.ndarray]:
        options = onnxruntime.SessionOptions()
        options.register_custom_ops_library(str(folder / library))
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        return session.run(None, feeds_for(session, photo))

    assert b"halfbox" in model.read_bytes(), "The model has none of halfbox's operators."
    expected, actual = outputs("libhalfbox_ops.so"), outputs("libcuda_check.so")
    assert expected[0].any(), "The model finds nothing in this photo."
    for on_cpu, on_gpu in zip(expected, actual, strict=True):
        np.testing.assert_array_equal(on_gpu, on_cpu)
    print("The CUDA kernels gave the CPU kernels' detections exactly.")
