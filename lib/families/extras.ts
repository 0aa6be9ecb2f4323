// What a YOLO's proposals may end in beside boxes and scores, by its metadata or its layers.
import { convChannels, isConv } from '../graph/analysis/convs';
import { attribute, type Value } from '../onnx/ir';
import { Scope } from '../onnx/scope';
import type { Head } from '../tasks/head';
import type { Evidence } from './family';
import { nameKeypoints } from './keypoint-names';
import { parseKeypointShape } from './metadata';
import { postprocessingOf, producer } from './structure';

type Found = Omit<Evidence, 'trusted'>;
type Extras = NonNullable<Evidence['extras']>;

const TASK_OF = { coefficients: 'segment', keypoints: 'pose', angle: 'obb' } as const;
/** Each is one more evaluation of the head, and a real one has three sizes of layer. */
const MOST_GUESSES = 8;

export interface Hypothesis {
  /** Its scope has only the outputs that hold proposals. */
  evidence: Found;
  /** Adds the task to the head that a family finds there. */
  complete(head: Head): Head;
}

interface Prototypes {
  output: Value;
  name: string;
  channels: number;
}

/** The one feature map among the outputs that the proposals are not decoded from. */
function findPrototypes(scope: Scope): Prototypes | undefined {
  const { outputs } = scope.graph;
  const others = outputs.filter(({ dims }) => dims?.length !== 4).map(({ name }) => name);
  const decoded = new Set(postprocessingOf(scope, ...others).flatMap((node) => node.outputs));
  const [output, ...more] = outputs.filter(
    ({ name }) => !others.includes(name) && !decoded.has(name),
  );
  if (!output || more.length > 0) return undefined;
  // A model that came by way of TensorFlow gives its channels last.
  const turn = producer(scope, output.name, 'Transpose');
  const isTurned = turn && attribute(turn, 'perm', 'ints')?.join() === '0,2,3,1';
  const name = scope.beforeCasts(isTurned ? turn.inputs[0] : output.name)!;
  const layer = postprocessingOf(scope, name).find(isConv);
  const channels = output.dims![isTurned ? 3 : 1] ?? convChannels(scope, layer?.outputs[0]);
  return channels ? { output, name, channels } : undefined;
}

function guessExtras(scope: Scope): Extras[] {
  const layers = postprocessingOf(scope, scope.graph.outputs[0]?.name).filter(isConv);
  const counts = new Set(layers.flatMap(({ outputs }) => convChannels(scope, outputs[0]) ?? []));
  const guesses = [...counts]
    .reverse()
    .flatMap((count): Extras[] => [
      ...(count === 1 ? [{ kind: 'angle', count } as const] : []),
      ...(count % 3 === 0 ? [{ kind: 'keypoints', count, hasScores: true } as const] : []),
      ...(count % 2 === 0 ? [{ kind: 'keypoints', count } as const] : []),
    ]);
  return guesses.slice(0, MOST_GUESSES).map((guess) => ({ ...guess, isGuess: true }));
}

function possibleExtras(scope: Scope, prototypes: Prototypes | undefined): Extras[] {
  const { metadata } = scope.model;
  const task = metadata.get('task');
  const [keypoints, values] = parseKeypointShape(metadata.get('kpt_shape')) ?? [];
  const all = ((): Extras[] => {
    if (prototypes) return [{ kind: 'coefficients', count: prototypes.channels }];
    if (task === 'obb') return [{ kind: 'angle', count: 1 }];
    if (task === 'pose' && keypoints && values)
      return [{ kind: 'keypoints', count: keypoints * values, hasScores: values === 3 }];
    return guessExtras(scope);
  })();
  // Converters of other projects leave 'detect' there, whatever the head.
  return all.filter(({ kind }) => [undefined, 'detect', TASK_OF[kind]].includes(task));
}

export function hypothesesAbout(found: Found): Hypothesis[] {
  const { model, graph } = found.scope;
  const prototypes = findPrototypes(found.scope);
  const outputs = graph.outputs.filter((output) => output !== prototypes?.output);
  const scope = prototypes ? new Scope({ ...model, graph: { ...graph, outputs } }) : found.scope;
  return possibleExtras(scope, prototypes).map((extras) => ({
    evidence: { ...found, scope, extras },
    complete: (head) => ({
      ...head,
      extras,
      task: TASK_OF[extras.kind],
      prototypes: prototypes?.name,
      ...(extras.kind === 'keypoints' && nameKeypoints(model, extras, head.classes)),
    }),
  }));
}
