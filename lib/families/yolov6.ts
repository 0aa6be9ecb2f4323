// YOLOv6's export: [batch, cells, 5 + classes], decoded, with an objectness that is always 1.
import { headOf, readHead } from './decoded';
import { type Evidence, type Family, type Match, matchBy } from './family';
import { findRawOutput, YOLO_DEFAULTS, YOLO_INPUT } from './yolo';

function match(evidence: Evidence): Match | undefined {
  const name = findRawOutput(evidence.scope)?.output.name;
  const reading = name === undefined ? undefined : readHead(evidence, name);
  if (reading?.kind !== 'read' || reading.firstScore !== 'ones' || reading.boxFormat === 'cells')
    return undefined;
  return matchBy(
    'structure',
    headOf(name!, reading, true),
    'Its output joins decoded boxes, an objectness of 1 and sigmoid scores, as YOLOv6 does.',
  );
}

export const yolov6: Family = {
  name: 'yolov6',
  input: YOLO_INPUT,
  defaults: { ...YOLO_DEFAULTS, scoreThreshold: 0.4, maxDetections: 1000 },
  match,
};
