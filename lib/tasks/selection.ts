export interface Selection {
  scoreThreshold: number;
  iouThreshold: number;
  maxDetections: number;
  classAgnostic: boolean;
  multiLabel: boolean;
}

export const NO_LIMIT = Number.MAX_SAFE_INTEGER;
