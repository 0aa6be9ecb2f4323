"""Prints the digests of the tests of Letterbox and Preprocess. Needs opencv-python and pillow."""

import hashlib

import cv2
import numpy as np
from PIL import Image

# Intel's library has a cubic resize of its own, which only some builds of OpenCV hold.
cv2.ipp.setUseIPP(False)

SIZES = [
    (37, 53, 64, 91),
    (120, 90, 47, 35),
    (64, 96, 32, 48),
    (90, 150, 30, 50),
    (1, 1, 9, 20),
    (300, 7, 64, 1),
]


def image(height: int, width: int) -> np.ndarray:
    index = np.arange(height * width * 3)
    return (index * index * 7 % 1009 % 256).astype(np.uint8).reshape(height, width, 3)


def digest(levels: np.ndarray) -> str:
    return hashlib.sha256(levels.transpose(2, 0, 1).tobytes()).hexdigest()[:16]


for height, width, new_height, new_width in SIZES:
    pixels, size = image(height, width), (new_width, new_height)
    opencv = digest(cv2.resize(pixels, size))
    # The width first, as Pillow always took it until version 13.
    narrow = Image.fromarray(pixels).resize((new_width, height), Image.Resampling.BILINEAR)
    pillow = digest(np.asarray(narrow.resize(size, Image.Resampling.BILINEAR)))
    cubic = digest(cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC))
    print(f"  [{height}, {width}, {new_height}, {new_width}, '{opencv}', '{pillow}', '{cubic}'],")

# Each way that INTER_AREA takes: two taps, fractions, halves, whole factors, mixed sides, and 49,
# which OpenCV's two divisions do not find whole.
AREA_SIZES = [*SIZES, (32, 24, 8, 12), (40, 30, 20, 45), (98, 8, 2, 4)]

for height, width, new_height, new_width in AREA_SIZES:
    pixels, size = image(height, width), (new_width, new_height)
    area = digest(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
    nearest = digest(cv2.resize(pixels, size, interpolation=cv2.INTER_NEAREST))
    grey = digest(cv2.resize(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), size)[..., None])
    print(f"  [{height}, {width}, {new_height}, {new_width}, '{area}', '{nearest}', '{grey}'],")
