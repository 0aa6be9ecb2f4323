// Finds the outputs that a description of detections names, and checks that they can hold it.
import type { DetectionsFormat, OutputPart } from '../../base/detections-head';
import { describe, invalid } from '../../base/invalid';
import type { Graph, Value } from '../../onnx/ir';
import type { DetectionsHead, NamedPart } from '../../tasks/detections-head';

type Parts = Pick<DetectionsHead, 'boxes' | 'scores' | 'classIds' | 'imageIndex' | 'count'>;

function findOutput({ outputs }: Graph, field: string, { output }: OutputPart): Value {
  const found = outputs.filter(({ name }) => output === undefined || name === output);
  if (found.length === 1) return found[0]!;
  const names = outputs.map(({ name }) => describe(name)).join(', ');
  throw invalid(`family.head.${field}.output`, `one of ${names}`, output);
}

export function findParts(graph: Graph, format: DetectionsFormat): Parts {
  const boxes = findOutput(graph, 'boxes', format.boxes);
  const rank = boxes.dims?.length;
  if (rank !== undefined && rank !== 2 && rank !== 3)
    throw invalid('family.head.boxes.output', 'an output with two or three axes', boxes.name);

  const taken = new Map<string, string>();
  function find(field: string, part: OutputPart, width = 1): NamedPart {
    const { name, dims } = findOutput(graph, field, part);
    const { start = 0 } = part;
    const columns = dims && rank && (dims.length < rank ? 1 : dims.at(-1));
    if (columns && start + width > columns) {
      const expected = `such that ${width} of the ${columns} columns of ${describe(name)} follow`;
      throw invalid(`family.head.${field}.start`, expected, start);
    }
    for (let column = start; column < start + width; column++) {
      const owner = taken.get(`${column} ${name}`);
      if (owner) throw invalid(`family.head.${field}.start`, `a column apart from ${owner}`, start);
      taken.set(`${column} ${name}`, field);
    }
    return { output: name, start };
  }

  const parts = {
    boxes: find('boxes', format.boxes, 4),
    scores: find('scores', format.scores),
    classIds: find('classIds', format.classIds),
    imageIndex: format.imageIndex && find('imageIndex', format.imageIndex),
  };
  const count = format.count && findOutput(graph, 'count', format.count);
  if (count && (taken.has(`0 ${count.name}`) || count.dims?.slice(1).some((n = 1) => n > 1)))
    throw invalid(
      'family.head.count.output',
      'an output with one number for each image',
      count.name,
    );
  return { ...parts, count: count?.name };
}
