// Before: head Convs ─▶ sigmoid ▸ decode ▸ threshold ▸ NMS ▸ top-k ▸ scale back ─▶ outputs
// After:  head Convs ─▶ halfbox.Detect ─▶ outputs
import type { Change } from '../../base/types';
import { Builder, floats, int, text } from '../../onnx/build';
import { addDetect } from '../../onnx/detect-node';
import { DataType, isOurs, type Model, nameOf } from '../../onnx/ir';
import { renameValues } from '../../onnx/rename';
import { Scope } from '../../onnx/scope';
import { matchPostprocessing, type Postprocessing } from '../match/yolort/postprocessing';

const { float32, float16, int64 } = DataType;

/** A fixed batch has one for each image. Each attempt to match may walk the whole graph. */
const MAX_MATCHES = 64;

function fuse(scope: Scope, builder: Builder, postprocessing: Postprocessing): void {
  const { outputs, scaleBack, decoding } = postprocessing;
  const { graph } = scope;
  const halfScores = scope.type(outputs.scores) === float16;
  const halfBoxes = scope.type(outputs.boxes) === float16;

  // The old producers lose these names and, with nothing left to read them, are pruned.
  const taken = new Set(Object.values(outputs));
  const retired = new Map([...taken].map((name) => [name, builder.name('unfused')]));
  renameValues(graph, retired);

  addDetect(
    builder,
    {
      scoreThreshold: builder.constant(float32, [], [postprocessing.scoreThreshold]),
      iouThreshold: builder.constant(float32, [], [postprocessing.iouThreshold]),
      maxDetections: builder.constant(int64, [], [postprocessing.maxDetections]),
      modes: builder.constant(int64, [2], [1, 0]),
      ...('image' in scaleBack && {
        imageShape: builder.value('Shape', [scaleBack.image]),
        inputShape: builder.value('Shape', [scaleBack.networkInput]),
      }),
      ...(scaleBack.kind === 'fixed' && {
        mapping: builder.constant(float32, [4], scaleBack.mapping),
      }),
    },
    postprocessing.heads,
    {
      classIds: outputs.classIds,
      [halfScores ? 'halfScores' : 'scores']: outputs.scores,
      [halfBoxes ? 'halfBoxes' : 'boxes']: outputs.boxes,
    },
    {
      layout: text('anchors'),
      strides: floats(decoding.strides),
      anchors: floats(decoding.anchors),
      batch_index: int(decoding.batchIndex),
      ...(scaleBack.kind === 'stretched' && { fit: text('stretched') }),
    },
  );
  graph.nodes.push(...builder.take());
}

export function fuseYolortPostprocessing(model: Model): Change[] {
  if (model.graph.outputs.length > 3 * MAX_MATCHES) return [];
  const root = new Scope(model);
  const matches = root
    .findNodes((node) => isOurs(node, 'NonMaxSuppression'))
    .slice(0, MAX_MATCHES)
    .flatMap(({ scope, node }) => matchPostprocessing(root, scope, node) ?? []);
  const builder = new Builder(model);
  return matches.map((postprocessing) => {
    const nodes = postprocessing.nodes.map(nameOf);
    fuse(root, builder, postprocessing);
    const message =
      "Fused yolort's box decoding, threshold, NMS and scaling into one Detect node, which " +
      'decodes only what passes the threshold.';
    return { code: 'FUSE_YOLORT_TAIL', message, nodes };
  });
}
