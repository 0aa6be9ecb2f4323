// Before: Conv ▸ Sigmoid ▸ Mul ▸ Add, with Split, Concat, MaxPool and Resize between them
// After:  one halfbox.BlockedConv for each, which reads its input wherever the pieces lie
//
// That kernel uses Winograd's method for 3 × 3, and Split and Concat copy nothing. Only a
// Detector's own graph gets it.
import type { Change } from '../../base/types';
import { isOurs, isStandard, type Model } from '../../onnx/ir';
import { Scope } from '../../onnx/scope';
import { flowOf } from '../analysis/flow';
import { report } from '../edit/change';
import { Translator } from '../nchwc/translator';

/** Each return to blocks costs two copies. A network with more of them stays with the runtime. */
const MOST_ENTRIES_PER_CONV = 0.15;
/** Networks of depthwise and pointwise layers alone run no faster here. */
const LEAST_WINOGRAD_SHARE = 0.1;

export function blockConvolutions(model: Model): Change[] {
  const translator = new Translator(flowOf(model));
  const original = model.graph.nodes;
  model.graph.nodes = original.flatMap((node) => translator.translate(node));

  const live = [...new Scope(model).upstream(model.graph.outputs.map(({ name }) => name))];
  const count = (op: string): number => live.filter((node) => isOurs(node, op)).length;
  const layers = count('BlockedConv');
  const gains =
    translator.winogradLayers > layers * LEAST_WINOGRAD_SHARE &&
    count('ToBlocks') <= layers * MOST_ENTRIES_PER_CONV;
  if (!gains) {
    model.graph.nodes = original;
    return [];
  }
  const convs = [...translator.replaced].filter((node) => isStandard(node, 'Conv'));
  const message =
    "Conv runs on halfbox's kernel, with its activation fused and with Winograd's method for 3 × 3.";
  return report('BLOCK_CONVOLUTIONS', message, convs);
}
