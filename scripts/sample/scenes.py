"""Generates images of QR codes among clutter, with their boxes."""

import string

import cv2
import numpy as np
import segno
from numpy.random import Generator

CHARACTERS = list(string.ascii_letters + string.digits + " ./:")


def colour(random: Generator) -> list[float]:
    grey = random.uniform(0, 255)
    return np.clip(grey + random.normal(0, random.choice([5, 25, 70]), 3), 0, 255).tolist()


def words(random: Generator, longest: int) -> str:
    return "".join(random.choice(CHARACTERS, random.integers(3, longest)))


def clouds(random: Generator, side: int, channels: int) -> np.ndarray:
    """Noise at every scale, as photos have."""
    roughness = random.uniform(0.45, 1)
    layers = [
        cv2.resize(random.normal(0, roughness**level, (2 << level, 2 << level, channels)).astype("f"), (side, side))
        for level in range(8)
    ]
    total = sum(layers).reshape(side, side, channels)
    return total / total.std()


def pattern(random: Generator, side: int) -> np.ndarray:
    """A mask that could be taken for a code: text, bars, a chequerboard, windows or speckle."""
    kind, cells = random.integers(6), random.integers(6, 70)
    if kind == 0:
        mask, size = np.zeros((side, side), np.uint8), random.uniform(0.3, 1.6)
        for y in range(10, side, int(30 * size)):
            cv2.putText(mask, words(random, 80), (0, y), int(random.integers(8)), size, 255, int(1 + size))
        return mask / np.float32(255)
    if kind == 1:
        return (clouds(random, side, 1)[..., 0] > random.normal(0, 0.5)).astype("f")
    y, x = np.indices((cells, cells))
    grids = [
        np.tile(random.random(cells) < 0.5, (cells, 1)),
        (x + y) % 2 == 0,
        (x % random.integers(2, 5) > 0) & (y % random.integers(2, 5) > 0) & (random.random(x.shape) < 0.9),
        random.random(x.shape) < random.choice([0.1, 0.2, 0.8]),
    ]
    return cv2.resize(grids[kind - 2].astype("f"), (side, side), interpolation=cv2.INTER_NEAREST)


def quadrilateral(random: Generator, centre: np.ndarray, side: float) -> np.ndarray:
    angle = random.uniform(0, 2 * np.pi) if random.random() < 0.4 else random.integers(4) * np.pi / 2 + random.normal(0, 0.08)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [1, random.choice([1, 1, random.uniform(0.55, 1)])]
    return (centre + (corners + random.normal(0, random.choice([0, 0.09]), (4, 2))) @ turn * side / 2).astype("f")


def paste(image: np.ndarray, patch: np.ndarray, corners: np.ndarray, margin: int = 0) -> None:
    """Puts the patch, less its margin, on the corners."""
    low, high = margin - 0.5, len(patch) - margin - 0.5
    warp = cv2.getPerspectiveTransform(np.float32([[low, low], [high, low], [high, high], [low, high]]), corners - 0.5)
    cv2.warpPerspective(patch, warp, image.shape[1::-1], image, borderMode=cv2.BORDER_TRANSPARENT)


def painted(mask: np.ndarray, paper: list[float], ink: list[float]) -> np.ndarray:
    return (np.float32(paper) + mask[..., None] * (np.float32(ink) - np.float32(paper))).astype(np.uint8)


def clutter(random: Generator, side: int) -> np.ndarray:
    image = np.full((side, side, 3), colour(random), np.uint8)
    for _ in range(int(np.exp(random.uniform(1, 6.5)))):
        size, centre = min(4 / random.uniform(0.01, 1), side), random.uniform(0, side, 2)
        kind, width = random.integers(3), int(random.choice([-1, -1, -1, 1, 3]))
        if kind == 0:
            axes = (int(size), int(size * random.uniform(0.2, 1)))
            cv2.ellipse(image, centre.astype(int), axes, random.uniform(0, 180), 0, 360, colour(random), width, cv2.LINE_AA)
        elif kind == 1:
            cv2.fillPoly(image, [quadrilateral(random, centre, 2 * size).astype(int)], colour(random), cv2.LINE_AA)
        else:
            end = centre + random.normal(0, 4 * size, 2)
            cv2.line(image, centre.astype(int), end.astype(int), colour(random), abs(width), cv2.LINE_AA)
    for _ in range(random.integers(6)):
        size = int(random.uniform(30, side))
        inks = [colour(random), colour(random)] if random.random() < 0.5 else random.permutation([[235] * 3, [25] * 3])
        patch = cv2.resize(painted(pattern(random, 256), *inks), (size, size), interpolation=cv2.INTER_AREA)
        paste(image, patch, quadrilateral(random, random.uniform(0, side, 2), size))
    grain = clouds(random, side, random.choice([1, 1, 3])) * random.uniform(0, 45) * (clouds(random, side, 1) > -0.5)
    return np.clip(image + grain, 0, 255).astype(np.uint8)


def make_code(random: Generator) -> np.ndarray:
    text = words(random, random.choice([12, 40, 130]))
    return np.float32(segno.make_qr(text, error=random.choice(list("LMQH")), mask=int(random.integers(8))).matrix)


def add_codes(random: Generator, image: np.ndarray, codes: list[np.ndarray]) -> np.ndarray:
    """Prints each code that finds room, and returns their boxes."""
    height, width = image.shape[:2]
    boxes = np.zeros((0, 4), "f")
    for code in codes:
        side = int(min(height, width) * np.exp(random.uniform(np.log(0.1), np.log(0.95))))
        corners = quadrilateral(random, side / 2 + random.random(2) * [width - side, height - side], side)
        box, margin = np.hstack([corners.min(0), corners.max(0)]), int(2 + side * random.uniform(0.02, 0.25))
        reach = 1.5 * margin
        covers = (boxes[:, :2] < box[2:] + reach).all(1) & (boxes[:, 2:] > box[:2] - reach).all(1)
        if covers.any() or (box[:2] < -0.1 * side).any() or (box[2:] > np.add([width, height], 0.1 * side)).any():
            continue
        mask = cv2.resize(np.kron(code, np.ones((6, 6), "f")), (side, side), interpolation=cv2.INTER_AREA)
        paper = np.clip(random.uniform(150, 255) + random.normal(0, random.choice([3, 25]), 3), 110, 255)
        ink = paper * random.uniform(0, random.choice([0.2, 0.55]), 3 if random.random() < 0.2 else 1)
        patch = painted(np.pad(mask, margin), *([ink, paper] if random.random() < 0.1 else [paper, ink]))
        if random.random() < 0.15:
            cv2.circle(patch, (len(patch) // 2,) * 2, int(side * random.uniform(0.06, 0.15)), colour(random), -1)
        paste(image, patch, corners, margin)
        boxes = np.vstack([boxes, box])
    return boxes.clip(0, [width, height] * 2).astype("f")


def photograph(random: Generator, image: np.ndarray) -> np.ndarray:
    """Uneven light, blur, noise and compression."""
    light = cv2.resize(random.uniform(random.choice([0.45, 0.9]), 1.1, (3, 3)).astype("f"), image.shape[1::-1])
    blurred = cv2.GaussianBlur(image, (0, 0), random.uniform(0.2, random.choice([0.5, 1.2])))
    noise = random.standard_normal((*image.shape[:2], 1), "f") * random.uniform(0, 7)
    lit = np.clip(blurred * light[..., None] + noise, 0, 255).astype(np.uint8)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(35, 96))]
    return cv2.imdecode(cv2.imencode(".jpg", lit, quality)[1], cv2.IMREAD_COLOR)


class Scenes:
    """Clutter and codes are slow to make, so each scene draws on a pool of them."""

    def __init__(self, seed: int, pool_size: int) -> None:
        self.random = np.random.default_rng(seed)
        self.backgrounds = [clutter(self.random, 384) for _ in range(pool_size)]
        self.codes = [make_code(self.random) for _ in range(pool_size)]

    def make(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        random = self.random
        background = np.rot90(self.backgrounds[random.integers(len(self.backgrounds))], random.integers(4))
        crop = random.integers(side * 3 // 4, 385)
        y, x = random.integers(385 - crop, size=2)
        # Other shapes than a square get a letterbox's padding.
        size = random.permutation([side, int(side * random.choice([1, 1, 0.75, 0.56]))])
        image = cv2.resize(background[y : y + crop, x : x + crop, random.permutation(3)], size[::-1])
        boxes = add_codes(random, image, [self.codes[i] for i in random.integers(len(self.codes), size=random.integers(6))])
        top, left = (side - size) // 2
        padded = np.full((side, side, 3), 114, np.uint8)
        padded[top : top + size[0], left : left + size[1]] = photograph(random, image)
        return padded, boxes + np.float32([left, top, left, top])
