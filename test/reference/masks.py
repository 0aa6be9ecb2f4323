"""What pycocotools and OpenCV make of masks, polygons and rotated boxes. JSON in, JSON out."""

import contextlib
import json
import sys

import cv2
import numpy as np
from pycocotools import mask as masks
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


def counts(rle):
    return rle["counts"].decode()


def describe_mask(mask, image, polygons):
    height, width = image["height"], image["width"]
    plane = np.zeros((height, width), np.uint8)
    window = np.frombuffer(bytes.fromhex(mask["data"]), np.uint8).reshape(mask["height"], -1)
    plane[mask["y"] :, mask["x"] :][: mask["height"], : mask["width"]] = window
    filled = masks.merge(masks.frPyObjects(polygons, height, width)) if polygons else None
    _, _, stats, _ = cv2.connectedComponentsWithStats(plane, connectivity=8)
    outlines = [np.array(polygon, np.int32).reshape(-1, 2) for polygon in polygons]
    return {
        "counts": counts(masks.encode(np.asfortranarray(plane))),
        "filled": filled and counts(filled),
        "partAreas": sorted(stats[1:, cv2.CC_STAT_AREA].tolist()),
        "polygonAreas": sorted(cv2.contourArea(outline) for outline in outlines),
    }


def straighten(path, cx, cy, width, height, angle):
    image = cv2.cvtColor(cv2.imread(path), cv2.COLOR_BGR2RGB)
    # OpenCV puts a pixel's centre at whole numbers.
    turn = cv2.getRotationMatrix2D((cx - 0.5, cy - 0.5), np.degrees(angle), 1)
    turn[:, 2] += width / 2 - cx, height / 2 - cy
    return cv2.warpAffine(image, turn, (width, height)).tobytes().hex()


def mean_precision(annotations, results, kind):
    truth = COCO(annotations)
    scoring = COCOeval(truth, truth.loadRes(results), kind)
    scoring.evaluate()
    scoring.accumulate()
    scoring.summarize()
    return scoring.stats[0]


job = globals()[sys.argv[1]]
with contextlib.redirect_stdout(sys.stderr):
    answers = [job(**case) for case in json.load(sys.stdin)]
json.dump(answers, sys.stdout)
