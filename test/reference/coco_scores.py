"""Prints pycocotools' first six figures for each pair of files: coco_scores.py ANNOTATIONS RESULTS..."""

import contextlib
import io
import json
import sys

from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


def score(annotations: str, results: str) -> list[float]:
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO(annotations)
        truth.dataset.setdefault("info", {})
        evaluation = COCOeval(truth, truth.loadRes(results), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return evaluation.stats[:6].tolist()


if __name__ == "__main__":
    print(json.dumps([score(*pair) for pair in zip(sys.argv[1::2], sys.argv[2::2])]))
