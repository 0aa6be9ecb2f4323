"""Checks and times the CUDA kernels on a GPU. `npm run check:cuda` runs it part by part.

It also runs alone, with no Node, no network and no CUDA provider. It needs nvcc and CMake, and its
parts `model` and `timing` need PyTorch with torchvision, and onnxruntime. Make the model beforehand:

    halfbox convert yolort-half.onnx converted.onnx --precision fp16 --kernels all
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
QUIET = ["-DCMAKE_RULE_MESSAGES=OFF", "-DCMAKE_TARGET_MESSAGES=OFF"]


def run(*command: str | Path) -> None:
    status = subprocess.run(command, check=False).returncode
    if status != 0:
        sys.exit(f"{Path(command[0]).name} ended with status {status}.")


def skip(what: str) -> None:
    print(f"Skipped: {what}")


def architecture() -> str:
    if "CUDAARCHS" in os.environ:
        return os.environ["CUDAARCHS"]
    import torch

    if not torch.cuda.is_available():
        sys.exit("PyTorch sees no GPU. --emulate rehearses without one.")
    return "{}{}".format(*torch.cuda.get_device_capability())


def build(folder: Path, flags: argparse.Namespace) -> None:
    options = ["-DCMAKE_BUILD_TYPE=Release", f"-DHALFBOX_CUDA={'emulated' if flags.emulate else 'ON'}"]
    if not flags.emulate:
        options += [f"-DCMAKE_CUDA_ARCHITECTURES={architecture()}", "-DCMAKE_CUDA_FLAGS=-lineinfo"]
    # Another compiler may have new warnings, which must not keep the checks from running.
    options += ["-DHALFBOX_WARNINGS_FAIL=OFF"]
    run("cmake", "-S", ROOT, "-B", folder, "--log-level=WARNING", *QUIET, *options)
    targets = ["cuda_tests", "cuda_check", "halfbox_cuda", "halfbox_ops"]
    run("cmake", "--build", folder, "--parallel", str(len(os.sched_getaffinity(0))), "--target", *targets)


def kernels(folder: Path, flags: argparse.Namespace) -> None:
    run(folder / "cuda_tests", *(["--quick"] if flags.emulate else []))


def model(folder: Path, flags: argparse.Namespace) -> None:
    if not flags.model:
        return skip("the whole model, as --model was not given")
    from whole_model import compare_model

    compare_model(folder, *flags.model)


def timing(folder: Path, flags: argparse.Namespace) -> None:
    from timing import time_kernels

    time_kernels(folder / "libcuda_check.so", flags.emulate)


def sanitizer(folder: Path, flags: argparse.Namespace) -> None:
    if flags.emulate:
        return skip("compute-sanitizer, which needs a GPU")
    if not shutil.which("compute-sanitizer"):
        return skip("compute-sanitizer, which is not on the PATH")
    from sanitizer import sanitize

    sanitize(folder / "cuda_tests")


PARTS = {part.__name__: part for part in [build, kernels, model, timing, sanitizer]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", nargs=2, type=Path, metavar=("ONNX", "PHOTO"), help="a converted model that has its own NMS")
    parser.add_argument("--emulate", action="store_true", help="rehearse on the CPU, without figures")
    parser.add_argument("--only", choices=PARTS, help="run one part, which must come after a build")
    flags = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    folder = ROOT / "cmake-build" / ("check-emulated" if flags.emulate else "check-gpu")
    for name in [flags.only] if flags.only else PARTS:
        PARTS[name](folder, flags)


if __name__ == "__main__":
    main()
