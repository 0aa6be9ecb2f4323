// The type constraints of ONNX's operators.
//
// signatures.json has, for each operator and each opset that changed it, "inputs>outputs". A port is
// a number for one fixed type, a letter for a type that it shares with the same letter, or "?" for
// anything else. A capital letter may be fp16. "*" repeats the last port.
import { DataType, DOMAIN, type Node } from './ir';
import standard from './signatures.json';

type Table = Record<string, Record<string, string>>;

const { float16, float32 } = DataType;

const OURS: Table = {
  NonMaxSuppression: { 1: 'A B 7 1 1 7>7' },
  Resize: { 1: 'A 1 7>A' },
  HardSigmoid: { 1: 'A>A' },
  HardSwish: { 1: 'A>A' },
  Detect: { 1: '1 1 7 7 7 7 7 1 1 A*>7 1 1 10 10' },
  DetectLevels: { 1: '1 1 7 7 7 7 7 1 1 A*>7 1 1 10 10 1' },
  DetectExtras: { 1: '1 1 7 7 7 7 7 1 1 A*>7 1 1 10 10 1' },
  Masks: { 1: '7 1 1 1 A>2' },
  Letterbox: { 1: '2 7 7>1 10' },
  Preprocess: { 1: '2 7 7>1 10' },
};
/** What the runtime's own optimiser writes into a model. */
const CONTRIBUTED: Table = Object.fromEntries(
  'Gelu FastGelu QuickGelu BiasGelu FusedConv FusedGemm FusedMatMul'
    .split(' ')
    .map((op) => [op, { 1: 'A*>A' }]),
);
const TABLES = new Map([
  ['', new Map(Object.entries(standard as Table))],
  ['com.microsoft', new Map(Object.entries(CONTRIBUTED))],
  [DOMAIN, new Map(Object.entries(OURS))],
]);

export class Signature {
  readonly #inputs: string[];
  readonly #outputs: string[];

  constructor(text: string) {
    [this.#inputs = [], this.#outputs = []] = text.split('>').map((side) => side.split(' '));
  }

  input(position: number): string {
    return portAt(this.#inputs, position);
  }

  output(position: number): string {
    return portAt(this.#outputs, position);
  }
}

function portAt(ports: string[], position: number): string {
  const port = ports[position] ?? (ports.at(-1)?.endsWith('*') ? ports.at(-1)! : '?');
  return port.replace('*', '') || '?';
}

export const isShared = (port: string): boolean => /^[a-z]$/i.test(port);

/** Whether a port that holds a float must hold fp32. */
export function forbidsHalf(port: string): boolean {
  return port === String(float32) || /^[a-z]$/.test(port);
}

export const fixedType = (port: string): number | undefined => Number(port) || undefined;

/** fp32, if the two are the same kind of float but for precision. */
export function wider(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || (a === float16 && b === float32) ? b : a;
}

/** Every pass asks about every node, so each operator's versions are parsed once. */
const parsed = new Map<object, { since: number; signature: Signature }[]>();

/** Returns nothing for an operator of another domain, or one that is too new. */
export function signatureOf(
  node: Node,
  opsets: ReadonlyMap<string, number>,
): Signature | undefined {
  const opset = opsets.get(node.domain) ?? 1;
  const texts = TABLES.get(node.domain)?.get(node.op);
  if (!texts) return undefined;
  if (!parsed.has(texts)) {
    const versions = Object.entries(texts).map(([since, text]) => ({
      since: Number(since),
      signature: new Signature(text),
    }));
    parsed.set(texts, versions);
  }
  return parsed.get(texts)!.findLast(({ since }) => since <= opset)?.signature;
}
