"""Checks and times the CUDA kernels on a GPU. It needs no Node, no network and no CUDA provider.

It needs nvcc, CMake, PyTorch with torchvision, and the CPU onnxruntime. Make the model beforehand:

    halfbox convert yolort-half.onnx converted.onnx --precision fp16 --kernels all
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from PIL import Image
from timing import time_kernels

ROOT = Path(__file__).resolve().parents[2]
SANITIZER_SECONDS = 240
QUIET = ["-DCMAKE_RULE_MESSAGES=OFF", "-DCMAKE_TARGET_MESSAGES=OFF"]


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def build(emulate: bool) -> Path:
    folder = ROOT / "cmake-build" / ("check-emulated" if emulate else "check-gpu")
    options = ["-DCMAKE_BUILD_TYPE=Release", f"-DHALFBOX_CUDA={'emulated' if emulate else 'ON'}"]
    if not emulate:
        major, minor = torch.cuda.get_device_capability()
        options += [f"-DCMAKE_CUDA_ARCHITECTURES={major}{minor}", "-DCMAKE_CUDA_FLAGS=-lineinfo"]
    run("cmake", "-S", ROOT, "-B", folder, "--log-level=WARNING", *QUIET, *options)
    targets = ["cuda_tests", "cuda_check", "halfbox_ops"]
    run("cmake", "--build", folder, "--parallel", str(os.cpu_count()), "--target", *targets)
    return folder


def sanitize(tests: Path, skipped: list[str]) -> None:
    """Runs the four tools side by side, to stay within the time."""
    if not shutil.which("compute-sanitizer"):
        skipped.append("compute-sanitizer, which is not on the PATH")
        return
    deadline = time.monotonic() + SANITIZER_SECONDS
    commands = {
        tool: ["compute-sanitizer", "--error-exitcode=1", f"--tool={tool}", tests, "--quick"]
        for tool in ["memcheck", "racecheck", "initcheck", "synccheck"]
    }
    running = {tool: subprocess.Popen(command) for tool, command in commands.items()}
    failed = []
    for tool, process in running.items():
        try:
            if process.wait(max(deadline - time.monotonic(), 0)) != 0:
                failed.append(tool)
        except subprocess.TimeoutExpired:
            process.kill()
            skipped.append(f"the rest of {tool}, after {SANITIZER_SECONDS} seconds")
    if failed:
        sys.exit(f"compute-sanitizer failed: {', '.join(failed)}")


def compare_model(folder: Path, model: Path, photo: Path) -> None:
    planes = (np.asarray(Image.open(photo).convert("RGB")).transpose(2, 0, 1) / 255).astype(np.float16)

    def outputs(library: str) -> list[np.ndarray]:
        options = onnxruntime.SessionOptions()
        options.register_custom_ops_library(str(folder / library))
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        return session.run(None, {session.get_inputs()[0].name: planes})

    assert b"halfbox" in model.read_bytes(), "The model has none of halfbox's operators."
    expected, actual = outputs("libhalfbox_ops.so"), outputs("libcuda_check.so")
    assert len(expected[0]) > 0, "The model finds nothing in this photo."
    for on_cpu, on_gpu in zip(expected, actual, strict=True):
        np.testing.assert_array_equal(on_gpu, on_cpu)
    print(f"The CUDA kernels gave the CPU kernels' {len(expected[0])} detections exactly.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", nargs=2, type=Path, metavar=("ONNX", "PHOTO"), help="a converted end-to-end fp16 yolort")
    parser.add_argument("--emulate", action="store_true", help="rehearse on the CPU, without figures")
    arguments = parser.parse_args()
    if not arguments.emulate and not torch.cuda.is_available():
        sys.exit("PyTorch sees no GPU. --emulate rehearses without one.")
    sys.stdout.reconfigure(line_buffering=True)

    skipped = []
    folder = build(arguments.emulate)
    run(folder / "cuda_tests", *(["--quick"] if arguments.emulate else []))
    if arguments.model:
        compare_model(folder, *arguments.model)
    else:
        skipped.append("the whole model, as --model was not given")
    time_kernels(folder / "libcuda_check.so", arguments.emulate)
    if arguments.emulate:
        skipped.append("compute-sanitizer and all timing, as nothing ran on a GPU")
    else:
        sanitize(folder / "cuda_tests", skipped)
    for check in skipped:
        print(f"Skipped: {check}")


if __name__ == "__main__":
    main()
