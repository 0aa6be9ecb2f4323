// Ultralytics' RT-DETR: one output of centres and sizes from 0 to 1, followed by every class's
// score or, in later versions, by one score and its class.
import type { Head } from '../tasks/head';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from './family';
import { hasOp, mayBeRows, producer, soleOutput } from './structure';
import { YOLO_DEFAULTS, YOLO_INPUT } from './yolo';

function match(evidence: Evidence): Match | undefined {
  const { scope, namedClasses } = evidence;
  const output = soleOutput(scope);
  if (!mayBeRows(output)) return undefined;
  function matchIf(fits: unknown, head: Head): Match | undefined {
    const isDeformable = hasOp(scope.graph.nodes, 'GridSample');
    const reason = 'It has deformable attention, and one output that joins boxes and scores.';
    if (fits && isDeformable) return matchBy('structure', head, reason);
    const match = ifTrusted(evidence, head);
    return match && { ...match, isUnlikely: !isDeformable };
  }
  const outer = producer(scope, output.name, 'Unsqueeze')?.inputs[0] ?? output.name;
  const parts = producer(scope, outer, 'Concat')?.inputs ?? [];
  const common = {
    kind: 'dense',
    build: () => output.name,
    boxFormat: 'centres',
    normalised: true,
  } as const;
  if (parts.length === 3 && mayBeRows(output, 6)) {
    // Other projects' DETRs end in three parts too, with corners in pixels.
    const isGathered = producer(scope, parts[0], 'GatherElements') && namedClasses !== undefined;
    return matchIf(isGathered, {
      ...common,
      layout: 'boxes',
      classes: namedClasses,
      defaults: { multiLabel: true },
    });
  }
  const values = output.dims?.[2];
  const classes = values === undefined ? namedClasses : values - 4;
  const fits = parts.length === 2 && !!producer(scope, parts[1], 'Sigmoid');
  if ((classes ?? 1) < 1) return undefined;
  return matchIf(fits, { ...common, layout: 'rows', classes });
}

export const ultralyticsRtDetr: Family = {
  name: 'ultralytics-rt-detr',
  input: { ...YOLO_INPUT, fit: 'stretch' },
  defaults: { ...YOLO_DEFAULTS, iouThreshold: 1 },
  match,
};
