import * as v from 'valibot';
import { check, fields, integer } from '../../base/schemas';
import { GPU } from './gpu';
import type { Provider } from './provider';

/** onnxruntime-node reads no other field, though its types have some for React Native. */
const ENTRY = fields({ coreMlFlags: v.nullish(integer(0, 2 ** 32 - 1), 0) });

/** CoreML fails on an empty tensor, which is what follows an NMS that keeps nothing. */
const ONLY_STATIC_SHAPES = 0x008;
/** The older format has no fp16 operators. */
const ML_PROGRAM = 0x010;

export const coreml: Provider = {
  ...GPU,
  name: 'coreml',
  runtimeName: 'CoreMLExecutionProvider',
  systems: 'macOS',
  isBundled: true,
  isNumbered: false,
  widensInt8: true,
  takesPlainNetwork: true,
  compilesGraph: true,
  setUp: (entry, { target }) => ({
    append: {
      name: 'coreml',
      options: [],
      argument:
        target === 'detector'
          ? ML_PROGRAM | ONLY_STATIC_SHAPES
          : check('coreml', ENTRY, entry).coreMlFlags,
      remedy: "Cannot run on CoreML. Check any coreMlFlags, or use 'webgpu'.",
    },
  }),
};
