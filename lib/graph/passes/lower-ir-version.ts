// Before: an IR version that the runtime refuses, which the onnx package writes whatever a model uses
// After:  the runtime's own version, where the model uses nothing newer
import type * as Proto from 'onnx-buf';
import { HalfboxError } from '../../base/errors';
import type { Change } from '../../base/types';
import { TYPE_ATTRIBUTES } from '../../onnx/element-types';
import { graphsAndBodies } from '../../onnx/function-bodies';
import { attribute, type Graph, type Model, type Node } from '../../onnx/ir';
import type { PassOptions } from './pass';

/** INT2 ends the types of IR version 13, the newest that any supported runtime loads. */
const LAST_LOADABLE_TYPE = 26;
/** This version added only these types. A later one may have added fields too. */
const NEWEST_KNOWN_VERSION = 14;
const TYPE_NAMES = new Map([
  [27, 'FLOAT6E2M3'],
  [28, 'FLOAT6E3M2'],
]);

function elementType(type: Proto.TypeProto | undefined): number | undefined {
  const { case: kind, value } = type?.value ?? {};
  if (kind === 'mapType') return elementType((value as Proto.TypeProto_Map).valueType);
  const held = value && 'elemType' in value ? value.elemType : undefined;
  return typeof held === 'number' ? held : held && elementType(held);
}

const typesNamedBy = (node: Node): (number | undefined)[] => [
  ...(node.domain === '' ? TYPE_ATTRIBUTES.map((name) => attribute(node, name, 'int')) : []),
  ...[...node.attributes.keys()].map((name) => attribute(node, name, 'tensor')?.type),
];

const valuesOf = (graph: Graph): Graph['inputs'] => [
  ...graph.inputs,
  ...graph.outputs,
  ...graph.valueInfo,
];

const typesIn = (graph: Graph): (number | undefined)[] => [
  ...valuesOf(graph).map(({ source }) => elementType(source?.type)),
  ...[...graph.initializers.values()].map(({ type }) => type),
  ...graph.nodes.flatMap(typesNamedBy),
];

function hasUnknownFields(graph: Graph): boolean {
  const attributes = graph.nodes.flatMap((node) => [...node.attributes.values()]);
  const parts = [graph, ...graph.nodes, ...attributes, ...graph.initializers.values()];
  return (
    parts.some(({ source }) => source?.$unknown?.length) ||
    valuesOf(graph).some(({ source }) => source?.$unknown?.length ?? source?.type?.$unknown?.length)
  );
}

function findNovelty(model: Model): string | undefined {
  const graphs = graphsAndBodies(model);
  const type = graphs.flatMap(typesIn).find((each = 0) => each > LAST_LOADABLE_TYPE);
  if (type) return `the element type ${TYPE_NAMES.get(type) ?? type}`;
  const hasNewFields =
    model.irVersion > NEWEST_KNOWN_VERSION &&
    (!!model.source?.$unknown?.length || graphs.some(hasUnknownFields));
  return hasNewFields ? 'fields that halfbox does not know' : undefined;
}

export function lowerIrVersion(model: Model, { runtime }: PassOptions): Change[] {
  const from = model.irVersion;
  if (!runtime || from <= runtime.irVersion) return [];
  const { version, irVersion } = runtime;
  const novelty = findNovelty(model);
  if (novelty) {
    throw new HalfboxError(
      'UNSUPPORTED_MODEL',
      `The model has IR version ${from} and uses ${novelty}, but ONNX Runtime ${version} loads ` +
        `IR versions up to ${irVersion}. Export it again for IR version ${irVersion}.`,
    );
  }
  model.irVersion = irVersion;
  const message = `Lowered the IR version from ${from} to ${irVersion}, the newest that ONNX Runtime ${version} loads.`;
  return [{ code: 'LOWER_IR_VERSION', message, nodes: [] }];
}
