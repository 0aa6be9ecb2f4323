"""Prints the digests in test/kernels/letterbox.test.js. Needs numpy and opencv-python."""

import hashlib

import cv2
import numpy as np

SIZES = [
    (37, 53, 64, 91),
    (120, 90, 47, 35),
    (64, 96, 32, 48),
    (90, 150, 30, 50),
    (1, 1, 9, 20),
    (300, 7, 64, 1),
]


def picture(height: int, width: int) -> np.ndarray:
    index = np.arange(height * width * 3)
    return (index * index * 7 % 1009 % 256).astype(np.uint8).reshape(height, width, 3)


for height, width, new_height, new_width in SIZES:
    resized = cv2.resize(picture(height, width), (new_width, new_height))
    digest = hashlib.sha256(resized.transpose(2, 0, 1).tobytes()).hexdigest()[:16]
    print(f"  [{height}, {width}, {new_height}, {new_width}, '{digest}'],")
