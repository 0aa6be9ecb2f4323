"""Times whole models on OpenVINO and on Ultralytics beside halfbox, taking turns.

    pip install onnxruntime openvino ultralytics
    python bench/models.py [--threads N] [--rounds N] IMAGE MODEL.onnx...

OpenVINO has its default settings, and runs only the network, as does halfbox's session. Ultralytics
and halfbox's detector go from the image, at the network's size, to boxes. An error is the mean
difference of the first output from what the file's plain nodes give.
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import openvino
from client import ask, halfbox, medians_in_turns, milliseconds

SIDE = 640
Sides = dict[str, Callable[[], float]]


def plain_session(model: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options)


def ultralytics_side(model: str, frame: np.ndarray, threads: int) -> Sides:
    import torch
    from ultralytics import YOLO

    # Ultralytics has no setting for the runtime's threads.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession
    onnxruntime.InferenceSession = lambda path, *_, **__: session(path, options)
    try:
        yolo = YOLO(model, task="detect")
        print(f"  Ultralytics finds {len(yolo(frame, verbose=False)[0].boxes)} boxes")
    finally:
        onnxruntime.InferenceSession = session
    torch.set_num_threads(threads)
    return {"Ultralytics": lambda: milliseconds(lambda: yolo(frame, verbose=False), 1)}


def sides_for(model: str, frame: np.ndarray, threads: int, folder: Path) -> Sides:
    plain = plain_session(model)
    feed = plain.get_inputs()[0]
    planes = np.ascontiguousarray(frame[..., ::-1].transpose(2, 0, 1), np.float32) / 255
    planes = planes.reshape([1, 3, SIDE, SIDE][-len(feed.shape) :])
    expected = plain.run(None, {feed.name: planes})[0].ravel()
    given = {"path": str(folder / "planes"), "dims": planes.shape}
    image = str(folder / "frame.png")
    planes.tofile(given["path"])
    cv2.imwrite(image, frame)

    def error(actual: np.ndarray) -> str:
        if actual.size != expected.size:
            return "another size"
        return f"{np.mean(np.abs(actual.ravel() - expected) / np.maximum(np.abs(expected), 1)):.0e}"

    request = openvino.Core().compile_model(model, "CPU", {"INFERENCE_NUM_THREADS": threads}).create_infer_request()

    def infer() -> np.ndarray:
        return request.infer([planes], share_inputs=True, share_outputs=True)[0]

    print(f"  OpenVINO's error is {error(infer())}")
    sides: Sides = {"OpenVINO": lambda: milliseconds(infer, 1)}
    is_quantised = b"DequantizeLinear" in Path(model).read_bytes()
    for precision in ["auto"] if is_quantised else ["fp32", "fp16"]:
        options = {"precision": precision, "threads": threads}
        name = "int8" if is_quantised else precision
        sides[f"session, {name}"] = lambda options=options: ask("run", model, given, options)["ms"]
        sides[f"detector, {name}"] = lambda options=options: ask("detect", model, image, options)["ms"]
        sides[f"session, {name}"]()
        ours = error(np.fromfile(f"{given['path']}.out", np.float32))
        print(f"  In {name}, halfbox's error is {ours}, and it finds {ask('detect', model, image, options)['count']} boxes")
    if not is_quantised and "Ultralytics" in plain.get_modelmeta().custom_metadata_map.get("author", ""):
        sides |= ultralytics_side(model, frame, threads)
    return sides


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("image")
    parser.add_argument("models", nargs="+")
    flags = parser.parse_args()
    frame = cv2.resize(cv2.imread(flags.image), (SIDE, SIDE))
    with tempfile.TemporaryDirectory() as folder:
        sides: dict[tuple[str, str], Callable[[], float]] = {}
        for model in flags.models:
            print(Path(model).name)
            own = sides_for(model, frame, flags.threads, Path(tempfile.mkdtemp(dir=folder)))
            sides |= {(model, name): side for name, side in own.items()}
        # The models take turns too, so that a quantised file's time compares with its original's.
        times = medians_in_turns(sides, flags.rounds, flags.threads)
    for (model, name), ms in times.items():
        if name == "OpenVINO":
            print(Path(model).name)
        print(f"  {name:16}{ms:7.1f} ms {times[model, 'OpenVINO'] / ms:5.2f} times OpenVINO's speed")
    halfbox.communicate()


if __name__ == "__main__":
    main()
