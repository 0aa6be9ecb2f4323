/** A path, a file URL, or the file's bytes. */
export type ModelSource = string | URL | Uint8Array;
export type Precision = 'fp16' | 'fp32';
export type Device = 'cpu' | 'cuda' | `cuda:${number}`;

export interface GraphOptions {
  /** Left out, the file's own precision is kept and only repairs are made. */
  precision?: Precision;
  /** Which of the file's nodes run on halfbox's kernels. `'auto'`: where needed or faster. */
  kernels?: 'auto' | 'all' | 'none';
  /** What Upsample and Resize 10 compute: what the file says, the default, or what PyTorch did. */
  legacyResize?: 'onnx' | 'pytorch' | 'pytorch-align-corners';
}

export interface Change {
  code: string;
  message: string;
  nodes: string[];
}

export interface RawImage {
  data: Uint8Array | Uint8ClampedArray;
  width: number;
  height: number;
  /** 1 is grey, 3 RGB, 4 RGBA; left out, it follows from the length. Alpha is ignored. */
  channels?: 1 | 3 | 4;
  order?: 'rgb' | 'bgr';
  /** Bytes from one row to the next. */
  stride?: number;
}

/** A path, a file URL, an encoded file's bytes, or pixels. Never fetched over the network. */
export type ImageSource = string | URL | Uint8Array | RawImage;

/**
 * Defaults are the graph's own, else the family's upstream ones. These also override constants in a
 * graph's own NMS. One that cannot be honoured is a coded error, never ignored.
 */
export interface SelectionOptions {
  scoreThreshold?: number;
  iouThreshold?: number;
  maxDetections?: number;
  /** Ids or labels to keep, applied before NMS and the cap. */
  classes?: readonly (number | string)[];
  /** Boxes of different classes suppress each other. */
  classAgnostic?: boolean;
  /** One box may be reported under several classes (yolort's default). */
  multiLabel?: boolean;
}

export interface Size {
  width: number;
  height: number;
}

export interface DetectorOptions extends SelectionOptions, Omit<GraphOptions, 'precision'> {
  /** `'auto'`, the default, is the faster one for the device. */
  precision?: Precision | 'auto';
  device?: Device;
  threads?: number;
  labels?: readonly string[];
  /** A built-in family's name, for a model that is not recognised. */
  family?: string | object;
  /** The network's input, for a model that leaves its height and width open. */
  inputSize?: Size;
}

export interface DetectOptions extends SelectionOptions {
  signal?: AbortSignal;
  /** Not supported: anything but `false` is an error. */
  tile?: boolean | { size?: number; overlap?: number };
}

export interface Box {
  x1: number;
  y1: number;
  x2: number;
  y2: number;
}

export interface Detection {
  label: string;
  classId: number;
  score: number;
  box: Box;
}

export interface DetectResult {
  /** Best first, in pixels of the upright picture, clipped to it. */
  detections: Detection[];
  width: number;
  height: number;
  /** Milliseconds. */
  timings: { queue: number; decode: number; inference: number; total: number };
}

export interface ModelInfo {
  family: string;
  labels: readonly string[];
  inputSize: Size;
  precision: Precision;
  device: Device;
  instructionSet: string;
  changes: Change[];
}

/** A Uint16Array holds fp16 bits. Float16Array is accepted too. */
export type Floats = Float32Array | Uint16Array;
