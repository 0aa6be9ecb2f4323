// Every pass, in the order in which they run.
import { makeNamesUnique } from '../../onnx/unique-names';
import { blockConvolutions } from './block-convolutions';
import { castToFp16 } from './cast-to-fp16';
import { castToFp32 } from './cast-to-fp32';
import { checkOurOperators } from './check-our-operators';
import { checkWeights } from './check-weights';
import { coordinatesToFp32 } from './coordinates-to-fp32';
import { dropBatchNormSpatial } from './drop-batchnorm-spatial';
import { expandFused } from './expand-fused';
import { expandQuantisedLayers } from './expand-quantised-layers';
import { freezeWeights } from './freeze-weights';
import { fuseDistributions } from './fuse-distributions';
import { fuseHead } from './fuse-head';
import { fuseResizing } from './fuse-resizing';
import { fuseSigmoidRows } from './fuse-sigmoid-rows';
import { fuseYolortPostprocessing } from './fuse-yolort-postprocessing';
import { useHardActivations } from './hard-activations';
import { inlineFunctions } from './inline-functions';
import { legacyResize } from './legacy-resize';
import { lowerIrVersion } from './lower-ir-version';
import { lowerOpset } from './lower-opset';
import { nmsByClassId } from './nms-by-class-id';
import { opsetForCuda } from './opset-for-cuda';
import type { Pass } from './pass';
import { readAheadOfRounding } from './read-ahead-of-rounding';
import { removeIdleCasts } from './remove-idle-casts';
import { repairSignedQuantisation } from './repair-signed-quantisation';
import { repairTypes } from './repair-types';
import { replaceKernels } from './replace-kernels';
import { replaceTensorRtNms } from './replace-tensorrt-nms';
import { sinkStrayCasts } from './sink-stray-casts';
import { sortNodes } from './sort-nodes';

const ALL = ['file', 'session', 'detector'] as const;
const SESSION = ['session'] as const;
const DETECTOR = ['detector'] as const;

const usesKernels: Pass['when'] = ({ kernels }) => kernels !== 'none';
const usesOwnConvolution: Pass['when'] = ({ kernels, provider }) =>
  kernels !== 'none' && !!provider.ownConvolution;

// prettier-ignore
export const PASSES: readonly Pass[] = [
  { run: inlineFunctions, stage: 'unsorted', targets: ALL },
  { run: checkOurOperators, stage: 'unsorted', targets: ALL },
  { run: sinkStrayCasts, stage: 'unsorted', targets: ALL },
  { run: makeNamesUnique, stage: 'unsorted', targets: ALL },

  { run: sortNodes, stage: 'model', targets: ALL },
  { run: lowerIrVersion, stage: 'model', targets: ALL },
  { run: lowerOpset, stage: 'model', targets: ALL },
  { run: checkWeights, stage: 'model', targets: DETECTOR },
  { run: freezeWeights, stage: 'model', targets: ALL },
  { run: dropBatchNormSpatial, stage: 'model', targets: ALL },
  { run: readAheadOfRounding, stage: 'model', targets: DETECTOR },
  { run: expandFused, stage: 'model', targets: DETECTOR },
  { run: repairSignedQuantisation, stage: 'model', targets: ALL },
  { run: replaceTensorRtNms, stage: 'model', targets: ALL },
  { run: repairTypes, stage: 'model', targets: ALL },
  { run: legacyResize, stage: 'model', targets: ALL },
  { run: useHardActivations, stage: 'model', targets: ALL },
  { run: nmsByClassId, stage: 'model', targets: ALL, when: usesKernels },
  { run: castToFp16, stage: 'model', targets: ALL, when: ({ precision }) => precision === 'fp16' },
  { run: castToFp32, stage: 'model', targets: ALL, when: ({ precision }) => precision === 'fp32' },
  { run: fuseYolortPostprocessing, stage: 'model', targets: ALL, when: usesKernels },
  { run: coordinatesToFp32, stage: 'model', targets: ALL },
  { run: replaceKernels, stage: 'model', targets: ALL, when: usesKernels },
  { run: opsetForCuda, stage: 'model', targets: ALL, when: ({ provider }) => ['cuda', 'webgpu'].includes(provider.name) },
  // The runtime drops idle Casts too, so they are no reason to rewrite a file.
  { run: removeIdleCasts, stage: 'model', targets: ALL, when: (_, earlier) => earlier.length > 0 },
  { run: expandQuantisedLayers, stage: 'model', targets: SESSION, when: usesOwnConvolution },
  { run: fuseDistributions, stage: 'model', targets: SESSION, when: usesOwnConvolution },
  { run: fuseSigmoidRows, stage: 'model', targets: SESSION, when: usesOwnConvolution },
  { run: blockConvolutions, stage: 'model', targets: SESSION, when: usesOwnConvolution },

  { run: expandQuantisedLayers, stage: 'pipeline', targets: DETECTOR, when: usesOwnConvolution },
  { run: fuseHead, stage: 'pipeline', targets: DETECTOR, when: usesKernels },
  { run: fuseResizing, stage: 'pipeline', targets: DETECTOR, when: usesKernels },
  { run: blockConvolutions, stage: 'pipeline', targets: DETECTOR, when: usesOwnConvolution },
];
