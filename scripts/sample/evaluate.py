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


def find(session: onnxruntime.InferenceSession, image: np.ndarray) -> torch.Tensor:
    scale = EXPORTED_SIDE / max(image.shape)
    small = cv2.resize(image, None, fx=scale, fy=scale)
    padded = np.full((EXPORTED_SIDE, EXPORTED_SIDE, 3), 114, "f")
    padded[: small.shape[0], : small.shape[1]] = small[..., ::-1]
    rows = session.run(None, {"picture": padded.transpose(2, 0, 1)[None] / 255})[0][0]
    return torch.from_numpy(rows[:, :4] / scale)


def main(model: str, *photos: str) -> None:
    session, random = onnxruntime.InferenceSession(model), np.random.default_rng(3)
    codes = matched = reported = on_plain = 0
    for photo in photos:
        image = cv2.imread(photo)
        on_plain += len(find(session, image))
        boxes = add_codes(random, image, [make_code(random) for _ in range(3)])
        found = find(session, photograph(random, image))
        matched += int((box_iou(torch.from_numpy(boxes), found) > 0.5).any(1).sum())
        codes, reported = codes + len(boxes), reported + len(found)
    print(f"Found {matched} of {codes} codes, with {reported - matched} other boxes.")
    print(f"Found {on_plain} boxes in the {len(photos)} photos as they were.")


if __name__ == "__main__":
    main(*sys.argv[1:])
