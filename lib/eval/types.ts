import type { DetectOptions, DetectorOptions, Precision } from '../base/types';

export interface EvaluateOptions extends DetectorOptions, Pick<DetectOptions, 'signal'> {
  /** A COCO JSON file, a data.yaml, or the folder of a data set, a split or YOLO labels. */
  annotations: string | URL;
  /** An error that it throws or rejects with gives a process warning, and the run goes on. */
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

/** How the annotations were matched with the images and with the model's classes. */
export interface Matched {
  format: 'coco' | 'yolo';
  /** The COCO file, the data.yaml or the folder that was read. */
  annotations: string;
  /** The file that names the annotations' classes. */
  namesFrom: string | null;
  images: {
    withObjects: number;
    /** Annotated as having no objects. */
    empty: number;
    /** With no YOLO label file they count as empty, and if COCO does not list them they are left out. */
    unlabelled: number;
    /** Annotated or listed, but not among the images. */
    notFound: number;
  };
  classesBy: 'name' | 'number';
  /** Each category that has objects, with the model's classes that stand for it, if any do. */
  classes: { label: string; classIds: number[]; objects: number }[];
  /** Those that were scored, and those that were left out for each reason. */
  objects: Record<'scored' | 'crowds' | 'repeated' | 'inOtherClasses' | 'inFailedImages', number>;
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
  matched: Matched;
  /** What was left out, or looks wrong. */
  warnings: string[];
  /** Images that could not be used. Their objects do not count. */
  failed: { file: string; error: { code: string; message: string } }[];
}
