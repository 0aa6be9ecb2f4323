/// <reference lib="esnext.disposable" preserve="true" />
export { Tensor } from 'onnxruntime-common';
export type { Env, OnnxValue, TypedTensor } from 'onnxruntime-common';
export { env } from './runtime/environment';
export { listSupportedBackends } from './api/backends';
export { crop } from './api/crop';
export { Detector } from './api/detector';
export { draw } from './api/draw';
export { fromRle, toPolygons, toRle } from './api/masks';
export type { Rle } from './geometry/rle';
export { HalfboxError } from './base/errors';
export { evaluate } from './eval/on-demand';
export { prepareModel } from './api/prepare-model';
export { quantize } from './api/quantize-on-demand';
export { readVideo } from './api/read-video';
export { VideoWriter } from './api/video-writer';
export { InferenceSession } from './api/inference-session';
export { getInstructionSet, instructionSets, setInstructionSet } from './api/instruction-sets';
export { hardSigmoid, nms, resize, rotatedNms } from './api/kernels';
export { LineCounter, Tracker, ZoneCounter } from './tracking/on-demand';
export type * from './tracking/types';
export type * from './base/types';
export type * from './eval/types';
export type {
  ChangeCode,
  FamilyName,
  InstructionSetName,
  SelectionOptionName,
} from './base/known-names';
