"""Prints pycocotools' mAP figures for each pair of files: coco_scores.py IOU_TYPE ANNOTATIONS RESULTS..."""

import contextlib
import io
import json
import sys

from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


def score(kind: str, annotations: str, results: str) -> list[float]:
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO(annotations)
        truth.dataset.setdefault("info", {})
        evaluation = COCOeval(truth, truth.loadRes(results), kind)
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return evaluation.stats[: 5 if kind == "keypoints" else 6].tolist()


if __name__ == "__main__":
    print(json.dumps([score(sys.argv[1], *pair) for pair in zip(sys.argv[2::2], sys.argv[3::2])]))
