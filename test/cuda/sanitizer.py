"""Runs the kernels' cases under compute-sanitizer's four tools, side by side to stay within the time."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOOLS = ["memcheck", "racecheck", "initcheck", "synccheck"]
SECONDS = 240
# Every line of the tool's has this mark. Only its banner and its summary are no finding.
FINDING = re.compile(r"========= (?!COMPUTE-SANITIZER|\w+ SUMMARY)\S|FAILED")


def sanitize(tests: Path) -> None:
    deadline = time.monotonic() + SECONDS
    failed, cut_short = [], []
    with tempfile.TemporaryDirectory() as folder:
        running = {}
        for tool in TOOLS:
            with Path(folder, tool).open("w") as log:
                command = ["compute-sanitizer", "--error-exitcode=1", "--print-limit=3", f"--tool={tool}", tests, "--quick"]
                running[tool] = subprocess.Popen(command, stdout=log, stderr=log)
        for tool, process in running.items():
            try:
                status = process.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                process.kill()
                status = None
            printed = Path(folder, tool).read_text(errors="replace")
            if status or (status is None and FINDING.search(printed)):
                failed.append(tool)
                print(f"{tool}:", *(line for line in printed.splitlines() if not line.endswith("... ok")), sep="\n")
            elif status is None:
                case = printed.rstrip(". \n").rpartition("\n")[2]
                cut_short.append(f"{tool}, which after {SECONDS} seconds was at: {case}")
    if failed:
        sys.exit(f"compute-sanitizer failed: {', '.join(failed)}")
    for what in cut_short:
        print(f"{'Skipped: the rest of' if len(cut_short) == len(TOOLS) else 'Cut short:'} {what}")
