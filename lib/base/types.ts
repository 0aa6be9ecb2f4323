import type { HalfboxError } from './errors';
import type { FamilyDescription, FamilyVariant } from './family-description';
import type {
  ChangeCode,
  FamilyName,
  InstructionSetName,
  SelectionOptionName,
} from './known-names';
import type { SelectionOptions } from './selection-options';
import type { Size } from './size';

export type * from './detections-head';
export type * from './family-description';
export type * from './input-recipe';
export type * from './levels-head';
export type * from './picture-options';
export type * from './selection-options';
export type * from './size';
export type * from './video-options';

/** A path, a file URL, `hf:owner/repo/file.onnx`, or the file's bytes. */
export type ModelSource = string | URL | Uint8Array;
export type Precision = 'fp16' | 'fp32';
type NumberedDevice = 'cuda' | 'dml' | 'tensorrt';
/** `'auto'` is the best GPU that loads the model, or else the CPU. */
export type Device =
  'cpu' | 'webgpu' | 'coreml' | NumberedDevice | `${NumberedDevice}:${number}` | 'auto';

export interface GraphOptions {
  /** Left out, the file's own precision is kept and only repairs are made. */
  precision?: Precision;
  /** Which of the file's nodes run on halfbox's kernels. `'auto'`: where needed or faster. */
  kernels?: 'auto' | 'all' | 'none';
  /** What Upsample and Resize 10 compute: what the file says, the default, or what PyTorch did. */
  legacyResize?: 'onnx' | 'pytorch' | 'pytorch-align-corners';
}

/** In bytes. */
export interface DownloadProgress {
  file: string;
  loaded: number;
  total: number;
}

export interface DownloadOptions {
  /** Called as an `hf:` model and its weights arrive, and never for one that is cached. */
  onDownload?: (progress: DownloadProgress) => void;
}

export interface Change {
  code: ChangeCode;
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

/** RGB pixels, upright, in memory of their own. */
export interface Frame extends RawImage {
  /** From 0. Dropped frames count too. */
  index: number;
  /** Seconds from the start. */
  time: number;
  /** Frames of a live source that were dropped since the last one given. */
  dropped: number;
}

/** A path, a file URL, an encoded file's bytes, or pixels. Never fetched over the network. */
export type ImageSource = string | URL | Uint8Array | RawImage;

export interface DetectorOptions
  extends SelectionOptions, DownloadOptions, Omit<GraphOptions, 'precision'> {
  /** `'auto'`, the default, is the faster one for the device. */
  precision?: Precision | 'auto';
  device?: Device;
  threads?: number;
  labels?: readonly string[];
  /** A built-in family's name, or a description of one's own. */
  family?: FamilyName | FamilyDescription | FamilyVariant | object;
  /** The network's input, for a model whose height and width are dynamic. */
  inputSize?: Size;
  /**
   * Pads such a model's input only up to its stride, and not to all of `inputSize`. It is the
   * default for Ultralytics' exports that run one image at a time.
   */
  rect?: boolean;
  /** Decodes even a large JPEG at its full size, as OpenCV does. */
  fullDecode?: boolean;
  /** The default for each call. */
  tile?: DetectOptions['tile'];
  /** How many waiting images share one run. By default a fixed batch's size, and else 1. */
  batchSize?: number;
  /** How many runs may be in the network at once, 1 by default. They share one model. */
  concurrency?: number;
  /** How many more calls may wait, 256 by default. Past that, `detect` gives QUEUE_FULL. */
  maxQueue?: number;
  /** An image with more pixels gives IMAGE_TOO_LARGE. 250 million by default. */
  maxPixels?: number;
}

export interface DetectOptions extends SelectionOptions {
  signal?: AbortSignal;
  /** Also looks at tiles: of `size` pixels, by default the input's, with an `overlap` of 0.2 of that. */
  tile?: boolean | { size?: number; overlap?: number };
}

export interface QuantizeOptions extends DetectorOptions {
  signal?: AbortSignal;
  /** Called after each image. `total` is known if the images are an array. */
  onProgress?: (progress: { done: number; total: number | undefined }) => void;
}

export interface Quantized {
  /** Standard QDQ ONNX, with the original's inputs, outputs and metadata. */
  model: Uint8Array;
  changes: Change[];
  /** How many images it was calibrated on. */
  images: number;
  /** Those that could not be read, by their place in the source. */
  skipped: { index: number; error: HalfboxError }[];
  warnings: string[];
}

export interface Box {
  x1: number;
  y1: number;
  x2: number;
  y2: number;
}

export interface Point {
  x: number;
  y: number;
}

export interface Keypoint extends Point {
  score?: number;
  name?: string;
}

/** `angle` is in radians, clockwise on the screen. */
export interface RotatedBox {
  cx: number;
  cy: number;
  width: number;
  height: number;
  angle: number;
}

/** A window of the image, in whole pixels. `data` has one byte for each, row by row: 1 on the object, else 0. */
export interface Mask {
  x: number;
  y: number;
  width: number;
  height: number;
  data: Uint8Array;
}

export interface Detection {
  label: string;
  classId: number;
  score: number;
  /** For a rotated box, the upright one around it. */
  box: Box;
  /** For a model whose task is `'segment'`. */
  mask?: Mask;
  /** For a model whose task is `'obb'`. */
  rotated?: RotatedBox;
  /** For a model whose task is `'pose'`, such as the landmarks of a face. */
  keypoints?: Keypoint[];
  /** Set by `Tracker`: the same number for the same object in every frame. */
  trackId?: number;
}

export interface DetectResult {
  /** Best first, in pixels of the upright image, clipped to it. */
  detections: Detection[];
  width: number;
  height: number;
  /** Milliseconds. */
  timings: { queue: number; decode: number; inference: number; total: number };
}

/** One image's result or error. `index` is its place in the source. */
export type DetectOutcome<Image = ImageSource> = { index: number; image: Image } & (
  | (DetectResult & { error?: undefined })
  | ({ [Key in keyof DetectResult]?: undefined } & { error: HalfboxError })
);

export type TaskName = 'detect' | 'segment' | 'pose' | 'obb';

export type Arithmetic = 'fp32' | 'fp16' | 'int16' | 'int8';

export interface ModelInfo {
  family: FamilyName;
  /** What each detection carries. */
  task: TaskName;
  labels: readonly string[];
  inputSize: Size;
  precision: Precision;
  /** What most of the convolutions really compute in. */
  arithmetic: Arithmetic;
  /** Never `'auto'`, but what that chose. */
  device: Device;
  instructionSet: InstructionSetName;
  /** How many images share one run. */
  batchSize: number;
  /** Selection options that the model's own nodes decide. */
  fixedOptions: SelectionOptionName[];
  changes: Change[];
  /** What had to be assumed about the model, each with the option that sets it. */
  warnings: string[];
}

/** A Uint16Array holds fp16 bits. Float16Array is accepted too. */
export type Floats = Float32Array | Uint16Array;
