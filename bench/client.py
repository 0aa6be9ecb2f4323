"""Asks bench/serve.js, which is halfbox in a process of its own, to time its side."""

import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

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
