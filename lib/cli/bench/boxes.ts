// Generated inputs for NMS, so that the benchmark needs no model.
import { seededRandom } from '../../base/random';

export interface Scene {
  boxes: Float32Array;
  /** By class, then by box. */
  scores: Float32Array;
}

/**
 * Like YOLOv5's output on a busy photo: 25,200 boxes of 80 classes, where 12 objects each draw
 * 400 proposals. About 150 scores exceed 0.25, and about 18,000 exceed 0.001.
 */
export function detectorScene(): Scene {
  const [count, classes, objects, proposals] = [25200, 80, 12, 400];
  const random = seededRandom(1);
  const boxes = new Float32Array(count * 4);
  const scores = Float32Array.from({ length: count * classes }, () => random() * 1e-4);
  const setBox = (i: number, x: number, y: number, width: number, height: number): void =>
    boxes.set([x - width / 2, y - height / 2, x + width / 2, y + height / 2], i * 4);
  for (let i = 0; i < count; i++) {
    setBox(i, random() * 640, random() * 640, 8 + random() * 80, 8 + random() * 80);
  }
  for (let object = 0; object < objects; object++) {
    const [x, y, size] = [random() * 640, random() * 640, 30 + random() * 200];
    const classId = Math.floor(random() ** 2 * classes);
    for (let rank = 0; rank < proposals; rank++) {
      const i = Math.floor(random() * count);
      // The less sure a proposal is, the further it strays.
      const stray = (): number => (random() - 0.5) * size * (0.1 + (1.4 * rank) / proposals);
      setBox(i, x + stray(), y + stray(), size + stray(), size + stray());
      const objectness = 0.9 / (1 + (rank / 8) ** 2) + 0.002;
      for (let c = 0; c < classes; c++) {
        scores[c * count + i] = objectness * (c === classId ? 0.95 : random() ** 12 * 0.2);
      }
    }
  }
  return { boxes, scores };
}

/** Boxes of one class, ten around each small object, at a density of one object in 2,000 pixels. */
export function crowdScene(objects = 2000): Scene {
  const [each, side] = [10, Math.sqrt(objects * 2000)];
  const random = seededRandom(2);
  const boxes = new Float32Array(objects * each * 4);
  for (let object = 0; object < objects; object++) {
    const [x, y, size] = [random() * side, random() * side, 20 + random() * 30];
    for (let i = object * each; i < (object + 1) * each; i++) {
      const corners = [x, y, x + size, y + size].map(
        (edge) => edge + (random() - 0.5) * size * 0.3,
      );
      boxes.set(corners, i * 4);
    }
  }
  return { boxes, scores: Float32Array.from({ length: objects * each }, random) };
}
