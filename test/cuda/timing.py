"""Times the CUDA kernels with CUDA events beside PyTorch's, once their results agree."""

import ctypes
from collections.abc import Callable
from pathlib import Path
from statistics import median

import torch
from torch.nn import functional
from torchvision.ops import batched_nms

Work = Callable[[], object]
ROUNDS, CALLS = 9, 20
IOU = 0.45


class Kernels:
    """The functions of native/test/cuda/timed_calls.cc."""

    def __init__(self, library: Path, stream: int) -> None:
        self.library = ctypes.CDLL(str(library))
        self.workspace = torch.empty(64 << 20, dtype=torch.uint8)
        self.bind("use", stream, self.workspace, self.workspace.numel())()

    def bind(self, name: str, *arguments: torch.Tensor | float) -> Callable[[], int]:
        function = getattr(self.library, name)
        function.restype = ctypes.c_int64
        values = [
            ctypes.c_float(each)
            if isinstance(each, float)
            else ctypes.c_int64(each.data_ptr() if isinstance(each, torch.Tensor) else each)
            for each in arguments
        ]

        def call() -> int:
            count = function(*values)
            assert count >= 0, f"{name} failed"
            return count

        return call

    def finished(self, work: Callable[[], int]) -> int:
        count = work()
        self.bind("finish")()
        return count


def microseconds(*contenders: Work) -> list[float]:
    """The median time of each. They take turns, and the first round is a warm-up."""
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(1 + ROUNDS):
        for work, found in zip(contenders, times):
            start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            start.record()
            for _ in range(CALLS):
                work()
            end.record()
            end.synchronize()
            found.append(start.elapsed_time(end) * 1000 / CALLS)
    return [median(found[1:]) for found in times]


class Bench:
    def __init__(self, kernels: Kernels, dtype: torch.dtype, rehearsal: bool) -> None:
        self.kernels, self.dtype, self.rehearsal = kernels, dtype, rehearsal
        self.half = int(dtype == torch.float16)

    def report(self, name: str, contenders: list[Work], verdict: Callable[..., tuple[str, bool]]) -> None:
        name = f"{name}, {'fp16' if self.half else 'fp32'}"
        if self.rehearsal:
            for work in contenders:
                work()
            self.kernels.bind("finish")()
            print(f"{name}: agrees, and was not timed")
            return
        times = microseconds(*contenders)
        text, met = verdict(*times)
        print(f"{name}: {times[0]:.1f} µs, {text}: {'met' if met else 'MISSED'}")

    def bandwidth(self, name: str, ours: Callable[[], int], theirs: Work, output: torch.Tensor, read: int) -> None:
        """`read` is how many values the work has to read."""
        self.kernels.finished(ours)
        torch.testing.assert_close(output, theirs(), atol=2e-3, rtol=0)
        source, target = torch.empty(2, (read + output.numel()) // 16 * 8, dtype=self.dtype)

        def verdict(own: float, pytorch: float, copy: float) -> tuple[str, bool]:
            text = f"{copy / own:.0%} of a copy's bandwidth (80%), {pytorch / own:.2f} times PyTorch's speed (1)"
            return text, copy / own >= 0.8 and pytorch >= own

        self.report(name, [ours, theirs, lambda: target.copy_(source)], verdict)

    def hard_sigmoid(self, planes: int) -> None:
        planes = 1 if self.rehearsal else planes
        values = torch.randn(planes, 160, 160, dtype=self.dtype)
        output = torch.empty_like(values)
        ours = self.kernels.bind("run_hard_sigmoid", self.half, values, values.numel(), output)
        name = f"HardSigmoid {planes}×160×160"
        self.bandwidth(name, ours, lambda: functional.hardsigmoid(values), output, values.numel())

    def resize(self, mode: str, planes: int, size: list[int], new_size: list[int], share_read: float = 1) -> None:
        planes = 1 if self.rehearsal else planes
        name = f"Resize, {mode} {planes}×{size[0]}×{size[1]} to {new_size[0]}×{new_size[1]}"
        values = torch.rand(1, planes, *size, dtype=self.dtype)
        output = torch.empty(1, planes, *new_size, dtype=self.dtype)
        linear = int(mode == "bilinear")
        ours = self.kernels.bind("run_resize", self.half, linear, values, planes, *size, output, *new_size)
        read = int(values.numel() * share_read)
        self.bandwidth(name, ours, lambda: functional.interpolate(values, new_size, mode=mode), output, read)

    def nms(self, name: str, threshold: float) -> None:
        boxes, scores = (each.to(self.dtype) for each in detector_scene())
        rows = torch.empty(scores.numel(), 3, dtype=torch.int64)
        ours = self.kernels.bind("run_nms", self.half, boxes, scores, *scores.shape, IOU, threshold, rows)
        # In fp16 its shifting of classes would keep the wrong boxes, so it gets fp32.
        wide_boxes, wide_scores = boxes.float(), scores.float()

        def theirs() -> torch.Tensor:
            classes, indices = torch.nonzero(wide_scores > threshold, as_tuple=True)
            return batched_nms(wide_boxes[indices], wide_scores[classes, indices], classes, IOU)

        # That shift also rounds, and it leaves ties to chance, so a few boxes may differ.
        kept, expected = self.kernels.finished(ours), len(theirs())
        assert kept > 0 and abs(kept - expected) <= 1 + expected // 100, (kept, expected)
        self.report(
            f"NMS, {name}", [ours, theirs], lambda own, peer: (f"{peer / own:.1f} times torchvision (3)", peer >= 3 * own)
        )

    def yolort_head(self) -> None:
        heads = [torch.randn(3, 85, side, side) - 8 for side in (80, 40, 20)]
        # Four objects at each stride, each seen by 3 × 3 cells of every anchor.
        for head in heads:
            head[:, :4] += 8
            for class_id, (y, x) in enumerate(torch.randint(head.shape[2] - 3, (4, 2)).tolist()):
                head[:, [4, 5 + class_id], y : y + 3, x : x + 3] += 10
        heads = [head.to(self.dtype) for head in heads]
        class_ids, scores, boxes = torch.empty(300, dtype=torch.int64), torch.empty(300), torch.empty(300, 4)
        ours = self.kernels.bind("run_yolort_head", self.half, *heads, class_ids, scores, boxes)
        assert self.kernels.finished(ours) >= 12
        best = max((head[:, 4:5].float().sigmoid() * head[:, 5:].float().sigmoid()).max() for head in heads)
        torch.testing.assert_close(scores[0], best)
        self.report("The fused yolort head", [ours], lambda own: ("under 100", own < 100))


def detector_scene() -> tuple[torch.Tensor, torch.Tensor]:
    """As lib/bench/boxes.ts: about 150 scores exceed 0.25, and about 18,000 exceed 0.001."""
    count, classes, proposals = 25200, 80, 400
    centres, sizes = torch.rand(count, 2) * 640, 8 + torch.rand(count, 2) * 80
    scores = torch.rand(classes, count) * 1e-4
    rank = torch.arange(proposals)
    objectness = 0.9 / (1 + (rank / 8) ** 2) + 0.002
    for at in torch.randperm(count)[: 12 * proposals].view(12, proposals):
        size = 30 + torch.rand(1) * 200
        stray = (torch.rand(2, proposals, 2) - 0.5) * size * (0.1 + 1.4 * rank / proposals)[:, None]
        centres[at], sizes[at] = torch.rand(2) * 640 + stray[0], size + stray[1]
        shares = torch.rand(classes, proposals) ** 12 * 0.2
        shares[int(torch.rand(1) ** 2 * classes)] = 0.95
        scores[:, at] = objectness * shares
    return torch.cat([centres - sizes / 2, centres + sizes / 2], 1), scores


def time_kernels(library: Path, rehearsal: bool) -> None:
    torch.manual_seed(1)
    # The emulator takes any handle but null for a stream.
    stream = 1
    if not rehearsal:
        torch.set_default_device("cuda")
        torch.cuda.set_stream(torch.cuda.Stream())
        stream = torch.cuda.current_stream().cuda_stream
        print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}. Targets are in brackets.")
    kernels = Kernels(library, stream)
    for dtype in (torch.float32, torch.float16):
        bench = Bench(kernels, dtype, rehearsal)
        # These are several times as large as a GPU's cache.
        bench.hard_sigmoid(4096)
        bench.resize("bilinear", 16384, [40, 40], [80, 80])
        bench.resize("bilinear", 336, [65, 65], [513, 513])
        bench.resize("bilinear", 192, [1080, 1920], [360, 640], share_read=1 / 3)
        bench.resize("nearest", 16384, [40, 40], [80, 80])
        bench.nms("serving", 0.25)
        bench.nms("validation", 0.001)
        bench.yolort_head()
