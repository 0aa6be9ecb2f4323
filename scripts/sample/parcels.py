"""Draws the sample image, and prints the boxes of its codes.

    python scripts/sample/parcels.py sample/parcels.jpg
"""

import sys

import cv2
import numpy as np
import segno
from scenes import clouds, painted, paste

WIDTH, HEIGHT, LABEL = 800, 600, 480
# Each parcel's centre, side and angle.
PARCELS = [((215, 200), 300, -8), ((590, 190), 230, 14), ((500, 455), 250, -24)]


def square(centre: tuple[int, int], side: float, angle: float) -> np.ndarray:
    return np.roll(cv2.boxPoints((centre, (side, side), angle)), -1, 0)


def label(number: int) -> np.ndarray:
    """White paper, whose middle two thirds are the code."""
    matrix = np.float32(segno.make_qr(f"halfbox sample parcel {number}").matrix)
    mask = cv2.resize(matrix, (LABEL * 2 // 3,) * 2, interpolation=cv2.INTER_NEAREST)
    paper = painted(np.pad(mask, LABEL // 6), [240, 244, 246], [35, 30, 30])
    return cv2.putText(paper, f"PARCEL {number}", (80, 455), cv2.FONT_HERSHEY_SIMPLEX, 1.5, (35, 30, 30), 3, cv2.LINE_AA)


def main(path: str) -> None:
    random = np.random.default_rng(2)
    grain = cv2.resize(clouds(random, 256, 1)[:, :24], (WIDTH, HEIGHT))[..., None]
    image = np.clip([96, 88, 80] + 9 * grain, 0, 255).astype(np.uint8)
    for number, (centre, side, angle) in enumerate(PARCELS, 1):
        cardboard = np.clip([105, 150, 190] + 5 * clouds(random, side, 1), 0, 255).astype(np.uint8)
        paste(image, cardboard, square(centre, side, angle))
        paste(image, cv2.GaussianBlur(label(number), (0, 0), 1.2), square(centre, side * 0.72, angle))
        corners = square(centre, side * 0.48, angle)
        print(np.hstack([corners.min(0), corners.max(0)]).round().tolist())
    cv2.imwrite(path, image, [cv2.IMWRITE_JPEG_QUALITY, 82])


if __name__ == "__main__":
    main(sys.argv[1])
