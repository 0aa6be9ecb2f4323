import type { Box, DetectOptions, DetectorOptions, Precision } from '../base/types';

export interface EvaluateOptions extends DetectorOptions, Pick<DetectOptions, 'signal'> {
  /** A COCO JSON file, a data.yaml, or the folder of a data set, a split or text labels. */
  annotations: string | URL;
  /** Adds `analysis` to the result. */
  analysis?: boolean;
  /** Also writes that as a page: to this HTML file, or to report.html in this folder. */
  report?: string | URL;
  /** The tolerance of each keypoint, for a model whose keypoints are not COCO's 17. */
  keypointSigmas?: readonly number[];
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
  format: 'coco' | 'yolo' | 'dota';
  /** The COCO file, the data.yaml or the folder that was read. */
  annotations: string;
  /** The file that names the annotations' classes. */
  namesFrom: string | null;
  images: {
    withObjects: number;
    /** Annotated as having no objects. */
    empty: number;
    /** With no label file they count as empty, and if COCO does not list them they are left out. */
    unlabelled: number;
    /** Annotated or listed, but not among the images. */
    notFound: number;
  };
  classesBy: 'name' | 'number';
  /** Each category that has objects, with the model's classes that stand for it, if any do. */
  classes: { label: string; classIds: number[]; objects: number }[];
  /** Those that were scored, and those that were left out for each reason. */
  objects: Record<
    'scored' | 'crowds' | 'repeated' | 'inOtherClasses' | 'inFailedImages',
    number
  > & {
    /** Only for DOTA's labels. */
    difficult?: number;
  };
}

export type ShapeName = 'masks' | 'keypoints' | 'rotated';
export type MeasureName = 'boxes' | ShapeName;

/** What a score threshold gives, where a detection is right from an overlap of 0.5. */
export interface OperatingPoint {
  scoreThreshold: number;
  f1: number;
  /** Null where nothing is detected. */
  precision: number | null;
  /** Null where there is nothing to find. */
  recall: number | null;
}

/** The counts are those at the threshold with the best F1 over all classes. */
export interface Outcomes extends Record<'objects' | 'found' | 'missed' | 'false', number> {
  /** At a recall of 0, 0.01 and so on up to 1. Its mean is mAP50. Empty with no objects. */
  precisionByRecall: number[];
  /** At a score threshold of 0, 0.01 and so on up to 0.99. */
  f1ByThreshold: number[];
}

export interface ClassAnalysis extends Outcomes, Omit<AveragePrecision, 'mAP75'> {
  label: string;
  /** This class's own best threshold. Null if none of its objects is ever found. */
  best: OperatingPoint | null;
}

/** A cell of the confusion matrix, by indices into `classes`. Null stands for nothing. */
export interface Confusion {
  actual: number | null;
  detected: number | null;
  count: number;
}

export type FalseCause = 'wrongClass' | 'duplicate' | 'misplaced' | 'background';

/** An object or a detection, in pixels of the upright image. */
export interface Mark {
  label: string;
  box: Box;
  /** Of a rotated box: x and y of each. */
  corners?: number[];
}

export interface WorstImage {
  file: string;
  width: number;
  height: number;
  found: (Mark & { score: number })[];
  missed: Mark[];
  false: (Mark & { score: number; cause: FalseCause })[];
}

export interface Analysis extends Outcomes {
  /** What decides whether a detection is right. */
  measure: MeasureName;
  /** The threshold with the best F1. */
  best: OperatingPoint;
  falseByCause: Record<FalseCause, number>;
  precisionByThreshold: (number | null)[];
  recallByThreshold: (number | null)[];
  /** The categories that have objects or false detections. */
  classes: ClassAnalysis[];
  /** The cells that are not 0, largest first. */
  confusion: Confusion[];
  /** Those with the most missed objects and false detections, worst first. */
  worstImages: WorstImage[];
}

/** Its own mAP figures are those of the upright boxes, whatever the model's task. */
export interface Evaluation extends Accuracy {
  /** For a model whose task is `'segment'`. Null, with a warning, if the annotations have none. */
  masks?: Accuracy | null;
  /** The same for `'pose'`. */
  keypoints?: Accuracy | null;
  /** The same for `'obb'`. */
  rotated?: Accuracy | null;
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
  /** With the option `analysis` or `report`. */
  analysis?: Analysis;
  /** The page that was written. */
  report?: string;
}
