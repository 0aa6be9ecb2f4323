"""Asks bench/serve.js, which is halfbox in a process of its own, to time its side."""

import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

# Long enough for one side's idle threads to stop spinning before the next side's turn.
PAUSE_SECONDS = 0.1

halfbox = subprocess.Popen(
    ["node", Path(__file__).with_name("serve.js")], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
)


def ask(*request: Any) -> Any:
    print(json.dumps(request), file=halfbox.stdin, flush=True)
    return json.loads(halfbox.stdout.readline())


def milliseconds(work: Callable[[], Any], runs: int = 3) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


def medians_in_turns(sides: dict[Any, Callable[[], float]], rounds: int, threads: int) -> dict[Any, float]:
    times: dict[Any, list[float]] = {name: [] for name in sides}
    for _ in range(rounds):
        for name, side in sides.items():
            time.sleep(PAUSE_SECONDS if threads > 1 else 0)
            times[name].append(side())
    return {name: median(each) for name, each in times.items()}
