// Gathers what `halfbox inspect` reports.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { toPassOptions } from '../../api/graph-options';
import { checkDetectorOptions, detectorOptionsIn, toCompileOptions } from '../../api/options';
import { HalfboxError, messageOf } from '../../base/errors';
import type { Change, DetectorOptions, Device, GraphOptions, Size } from '../../base/types';
import type { Drafts } from '../../compile/drafts';
import type { DetectorPlan } from '../../compile/plan';
import { sortNodes } from '../../graph/passes/sort-nodes';
import { inWorker } from '../../loader/client';
import type { PreparedModel } from '../../loader/jobs';
import { decodeModel } from '../../onnx/io/decode';
import { readModel } from '../../onnx/io/read-model';
import {
  DataType,
  fedInputs,
  isHalfOrSingle,
  isStandard,
  type Model,
  nameOf,
  type Value,
} from '../../onnx/ir';
import { Scope } from '../../onnx/scope';
import type { PlacedNode } from '../../runtime/addon';
import { chooseDevice } from '../../runtime/providers/device';
import { LOG_ONLY_FATAL } from '../../runtime/settings';
import { TYPE_NAMES } from '../../runtime/tensors';
import { tryLoading } from '../try-loading';
import { countNodes, placeDetector, type Placement } from './placement';

export interface InspectOptions extends GraphOptions {
  device?: Device;
  family?: DetectorOptions['family'];
  inputSize?: Size;
}

export interface Port {
  name: string;
  type: string;
  /** A dynamic length has its name, or "?". */
  shape: (number | string)[] | null;
}

export interface Cast {
  node: string;
  to: 'fp16' | 'fp32';
}

export interface Verdict {
  loads: boolean;
  error?: string;
}

export interface Inspection {
  file: string;
  opset: number | null;
  inputs: Port[];
  outputs: Port[];
  family: string | null;
  familyMatch: DetectorPlan['familyMatch'] | null;
  /** Why Detector would refuse the model. */
  familyError?: string;
  /** What had to be assumed about the model. */
  warnings: string[];
  labels: string[];
  inputSize: Size | null;
  stock: Verdict;
  halfbox: Verdict;
  changes: Change[];
  /** Between fp16 and fp32: those in the prepared graph, and those that the runtime adds. */
  casts: { graph: Cast[]; runtime: Cast[] | null };
  /** Only for a device other than the CPU. */
  placement?: Placement;
}

function toPort({ name, type, dims, source }: Value): Port {
  const declared = source?.type?.value;
  const axes = declared?.case === 'tensorType' ? declared.value.shape?.dim : undefined;
  const dynamicName = (axis: number): string => {
    const given = axes?.[axis]?.value;
    return (given?.case === 'dimParam' && given.value) || '?';
  };
  const shape = dims?.map((length, axis) => length ?? dynamicName(axis)) ?? null;
  return { name, type: TYPE_NAMES.get(type ?? 0) ?? 'other', shape };
}

function precisionCasts(model: Model, isListed: (name: string) => boolean = () => true): Cast[] {
  sortNodes(model);
  const casts = new Scope(model).findNodes(
    (node) => isStandard(node, 'Cast') && isListed(node.name),
  );
  return casts.flatMap(({ scope, node }) => {
    const [from, to] = [scope.type(node.inputs[0]), scope.type(node.outputs[0])];
    // What follows one of the runtime's own operators has no known type.
    if (!isHalfOrSingle(to) || from === to || !isHalfOrSingle(from ?? to)) return [];
    return [{ node: nameOf(node), to: to === DataType.float16 ? 'fp16' : 'fp32' }];
  });
}

async function loadPrepared(
  prepared: PreparedModel,
  device: Device | undefined,
): Promise<[Verdict, Cast[] | null, readonly PlacedNode[]]> {
  const folder = await mkdtemp(join(tmpdir(), 'halfbox-'));
  // Weights that stayed outside the model are too large to save with it.
  const canSave = !prepared.folder && !chooseDevice(device).provider.compilesGraph;
  const path = canSave ? join(folder, 'optimised.onnx') : undefined;
  try {
    const placed = await tryLoading(prepared, device, path);
    const isInserted = (name: string): boolean => name.startsWith('InsertedPrecisionFreeCast');
    return [
      { loads: true },
      path ? precisionCasts((await readModel(path)).model, isInserted) : null,
      placed,
    ];
  } catch (error) {
    if (!(error instanceof HalfboxError) || error.code !== 'MODEL_LOAD_FAILED') throw error;
    return [{ loads: false, error: error.message }, null, []];
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function loadOnOrt(path: string): Promise<Verdict> {
  const { InferenceSession } = await import('onnxruntime-node');
  try {
    const options = { logSeverityLevel: LOG_ONLY_FATAL, intraOpNumThreads: 1 } as const;
    await (await InferenceSession.create(path, options)).release();
    return { loads: true };
  } catch (error) {
    return { loads: false, error: messageOf(error).replace(`Load model from ${path} failed:`, '') };
  }
}

type Recognition = Pick<
  Inspection,
  'family' | 'familyMatch' | 'familyError' | 'warnings' | 'labels' | 'inputSize'
>;

async function recognise(file: string, options: InspectOptions): Promise<Recognition> {
  try {
    const { plan } = await inWorker(
      'compile',
      file,
      toCompileOptions(checkDetectorOptions(detectorOptionsIn(options))),
    );
    const { family, familyMatch, warnings, labels, geometry } = plan;
    return { family, familyMatch, warnings, labels, inputSize: geometry.inputSize };
  } catch (error) {
    if (!(error instanceof HalfboxError) || error.code === 'INVALID_ARGUMENT') throw error;
    return {
      family: null,
      familyMatch: null,
      familyError: error.message,
      warnings: [],
      labels: [],
      inputSize: null,
    };
  }
}

/** There are none for a model that takes no image. */
export async function findDrafts(path: string, options: InspectOptions): Promise<Drafts> {
  const settings = toCompileOptions(checkDetectorOptions(detectorOptionsIn(options)));
  return inWorker('draft', path, settings).catch((error: unknown) => {
    if (!(error instanceof HalfboxError)) throw error;
    return { descriptions: [], scalings: [] };
  });
}

/** `path` is where the file that the user named is on this machine. */
export async function inspect(
  file: string,
  path: string,
  options: InspectOptions,
): Promise<Inspection> {
  const prepared = await inWorker('prepare', path, toPassOptions(options, 'session'));
  const model = await decodeModel(prepared.bytes);
  // Ours loads first, as that is what turns the runtime's telemetry off.
  const { device = 'cpu' } = options;
  const [halfbox, runtime, placed] = await loadPrepared(prepared, device);
  const recognition = await recognise(path, options);
  const place = async (): Promise<Placement> =>
    recognition.family
      ? placeDetector(path, { ...detectorOptionsIn(options), device })
      : { device, graph: 'session', nodes: countNodes(placed), error: halfbox.error };
  return {
    file,
    opset: model.opsets.get('') ?? null,
    inputs: fedInputs(model.graph).map(toPort),
    outputs: model.graph.outputs.map(toPort),
    ...recognition,
    stock: await loadOnOrt(path),
    halfbox,
    changes: prepared.changes,
    casts: { graph: precisionCasts(model), runtime },
    ...(device !== 'cpu' && { placement: await place() }),
  };
}
