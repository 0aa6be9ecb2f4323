// A family that the user describes as plain data.
import { describe, invalid } from '../base/invalid';
import type { DecodedHead, FamilyDescription } from '../base/types';
import type { Value } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { Head } from '../tasks/head';
import { detectionsHead } from './ready/described';
import { type Evidence, type Family, ifTrusted } from './family';
import { fitLevels } from './levels/fit';
import { YOLO_DEFAULTS, YOLO_INPUT } from './yolo';

function findOutput({ graph }: Scope, field: string, name: string | undefined): Value {
  const found = graph.outputs.filter((output) => name === undefined || output.name === name);
  if (found.length === 1 && (found[0]!.dims?.length ?? 3) === 3) return found[0]!;
  const names = graph.outputs.map((output) => describe(output.name)).join(', ');
  throw invalid(`family.head.${field}`, `an output with three axes, among ${names}`, name);
}

function decodedHead(scope: Scope, described: DecodedHead): Head {
  const { output, scores, activation, background, ...format } = described;
  const main = findOutput(scope, 'output', output);
  const separate = scores === undefined ? undefined : findOutput(scope, 'scores', scores);
  const turned = format.layout === 'columns';
  const values = (separate ?? main).dims?.[turned ? 1 : 2];
  const firstClass = separate ? 0 : 4 + Number(!!format.objectness);
  const classes = values && values - firstClass - Number(background === 'last');
  if (format.layout === 'boxes' ? (values ?? 6) !== 6 : (classes ?? 1) < 1) {
    throw invalid(
      'family.head.layout',
      `one that fits ${values} values for each box`,
      format.layout,
    );
  }
  if (format.layout === 'boxes' || !(separate ?? activation ?? background)) {
    const counted = format.layout === 'boxes' ? undefined : classes;
    return { ...format, kind: 'dense', build: () => main.name, classes: counted };
  }
  return {
    ...format,
    kind: 'dense',
    layout: 'rows',
    classes,
    build(nodes) {
      const rows = ({ name }: Value): string => (turned ? nodes.transpose(name) : name);
      const whole = rows(main);
      let classScores = separate ? rows(separate) : nodes.slice(whole, firstClass);
      if (activation) classScores = nodes.activate(classScores, activation);
      if (background) classScores = nodes.withoutBackground(classScores, background);
      const objectness = format.objectness ? [nodes.slice(whole, 4, 5)] : [];
      const gates = objectness.map((part) => (activation ? nodes.activate(part, 'sigmoid') : part));
      return nodes.concat([nodes.slice(whole, 0, 4), ...gates, classScores], 2);
    },
  };
}

function findHead(evidence: Evidence, { head, input, defaults }: FamilyDescription): Head {
  if (head.layout === 'levels') return fitLevels(evidence, head);
  if (head.layout !== 'detections') return decodedHead(evidence.scope, head);
  const found = detectionsHead(evidence.scope, head, defaults);
  return input?.fit ? { ...found, input: undefined } : found;
}

export function describedFamily(description: FamilyDescription): Family {
  const { name, input, defaults } = description;
  return {
    name: name ?? 'custom',
    input: { ...YOLO_INPUT, ...input },
    takesOnes: true,
    defaults: { ...YOLO_DEFAULTS, ...defaults },
    match: (evidence) => ifTrusted(evidence, findHead(evidence, description)),
  };
}
