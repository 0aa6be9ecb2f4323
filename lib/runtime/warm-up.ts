// The first session of a process loads the runtime's library and registers its operators. A trivial
// one does that on a thread of its own, while the real model is being prepared.
import { DataType } from '../onnx/ir';
import { Session } from './session';
import { LOG_ONLY_FATAL, toSessionSetup } from './settings';

/** A length-delimited field of a protobuf message, shorter than 128 bytes. */
const field = (number: number, ...bytes: number[]): number[] => [
  (number << 3) | 2,
  bytes.length,
  ...bytes,
];
const text = (number: number, value: string): number[] => field(number, ...Buffer.from(value));
const tensor = (name: string, type: number): number[] => [
  ...text(1, name),
  ...field(2, ...field(1, 8, type)),
];

/** y = op(x), at IR version 7 and opset 13. */
export function trivialModel(op = 'Identity', type: number = DataType.float32): Uint8Array {
  const graph = [
    ...field(1, ...text(1, 'x'), ...text(2, 'y'), ...text(4, op)),
    ...text(2, 'warm-up'),
    ...field(11, ...tensor('x', type)),
    ...field(12, ...tensor('y', type)),
  ];
  return Uint8Array.of(8, 7, ...field(7, ...graph), ...field(8, 16, 13));
}

let warming: Promise<void> | undefined;

async function loadTrivialModel(): Promise<void> {
  const setup = toSessionSetup({ intraOpNumThreads: 1, logSeverityLevel: LOG_ONLY_FATAL });
  await (await Session.load({ bytes: trivialModel() }, setup)).release();
}

/** Never rejects: the real model's session meets the same fault, and reports it. */
export const warmUpRuntime = (): Promise<void> =>
  (warming ??= loadTrivialModel().catch(() => undefined));
