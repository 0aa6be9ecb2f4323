"""Prints generated codes on real photos, and counts how many the sample model finds.

    python scripts/sample/evaluate.py sample/qr-codes.onnx PHOTO...
"""

import sys

import cv2
import numpy as np
import onnxruntime
import torch
from scenes import add_codes, make_code, photograph
from torchvision.ops import box_iou
from train import EXPORTED_SIDE


def find(session: onnxruntime.InferenceSession, picture: np.ndarray) -> torch.Tensor:
    scale = EXPORTED_SIDE / max(picture.shape)
    small = cv2.resize(picture, None, fx=scale, fy=scale)
    canvas = np.full((EXPORTED_SIDE, EXPORTED_SIDE, 3), 114, "f")
    canvas[: small.shape[0], : small.shape[1]] = small[..., ::-1]
    rows = session.run(None, {"picture": canvas.transpose(2, 0, 1)[None] / 255})[0][0]
    return torch.from_numpy(rows[:, :4] / scale)


def main(model: str, *photos: str) -> None:
    session, random = onnxruntime.InferenceSession(model), np.random.default_rng(3)
    codes = matched = reported = on_plain = 0
    for photo in photos:
        picture = cv2.imread(photo)
        on_plain += len(find(session, picture))
        boxes = add_codes(random, picture, [make_code(random) for _ in range(3)])
        found = find(session, photograph(random, picture))
        matched += int((box_iou(torch.from_numpy(boxes), found) > 0.5).any(1).sum())
        codes, reported = codes + len(boxes), reported + len(found)
    print(f"Found {matched} of {codes} codes, with {reported - matched} other boxes.")
    print(f"Found {on_plain} boxes in the {len(photos)} photos as they were.")


if __name__ == "__main__":
    main(*sys.argv[1:])
