import type { DetectOptions, DetectorOptions, Precision } from '../base/types';

export interface EvaluateOptions extends DetectorOptions, Pick<DetectOptions, 'signal'> {
  /** A COCO JSON file, or a folder of YOLO labels. */
  annotations: string | URL;
  onProgress?: (progress: { done: number; total: number }) => void;
}

/** From 0 to 1, and null where there is no object to find. */
export interface AveragePrecision {
  /** The mean over IoUs from 0.5 to 0.95. */
  mAP: number | null;
  mAP50: number | null;
  mAP75: number | null;
}

export interface Accuracy extends AveragePrecision {
  /** The mAP of objects up to 32 × 32 pixels, up to 96 × 96, and above. */
  bySize: Record<'small' | 'medium' | 'large', number | null>;
  /** The categories that have objects. */
  byClass: (AveragePrecision & { label: string; objects: number })[];
}

export interface Evaluation extends Accuracy {
  /** How many were scored. */
  pictures: number;
  detections: number;
  precision: Precision;
  /** Null where the model's own nodes decide it. */
  scoreThreshold: number | null;
  /** The median for one image. */
  inferenceMs: number;
  picturesPerSecond: number;
  /** What was left out, or looks wrong. */
  warnings: string[];
  /** Images that could not be used. Their objects do not count. */
  failed: { file: string; error: { code: string; message: string } }[];
}
