// Why no family vouches for a model, as far as its graph shows.
import { describe } from '../base/invalid';
import { findRawLevels, type Level, type Piece } from '../graph/analysis/raw-outputs';
import { isNms } from '../graph/analysis/regions';
import { objectionToHead } from './decoded';
import type { Evidence, Match } from './family';
import { findReadyBoxes } from './ready/ready-boxes';

const ACTIVATED: Record<Piece['activation'], string> = {
  none: '',
  sigmoid: ' after a sigmoid',
  softmax: ' after a softmax',
  gated: ' after two sigmoids',
};

function aboutLevels(levels: readonly Level[]): string {
  const strides = levels.map(({ stride }) => stride).join(', ');
  const { pieces } = levels[0]!;
  const channels = pieces.slice(0, 8).map((piece) => piece.channels + ACTIVATED[piece.activation]);
  return `Its outputs are convolutions that are not decoded, at the strides ${strides}. The first level has these channels: ${channels.join(', ')}.`;
}

function aboutHead(evidence: Omit<Evidence, 'trusted'>): string {
  const { scope } = evidence;
  const levels = findRawLevels(scope);
  if (levels) return aboutLevels(levels);
  if (scope.findNodes(isNms).length === 0)
    return (
      objectionToHead(evidence) ?? "The nodes after its last layers are those of no family's head."
    );
  return findReadyBoxes(scope)
    ? 'It selects its boxes by NMS, but its network does not show what pixels it was trained on.'
    : 'It has NMS, but the graph does not show what each of its outputs holds.';
}

/** `possible` are the matches that the family option could choose. It gives whole sentences. */
export function explainNoMatch(
  evidence: Omit<Evidence, 'trusted'>,
  possible: readonly Match[],
): string[] {
  const { namedClasses, otherInput } = evidence;
  const miscounts =
    namedClasses &&
    possible.length > 0 &&
    possible.every(({ head }) => (head.classes ?? namedClasses) !== namedClasses);
  return [
    aboutHead(evidence),
    ...(miscounts
      ? [`Its metadata names ${namedClasses} classes, and its head seems to have another number.`]
      : []),
    ...(otherInput
      ? [`It has the input ${describe(otherInput)} beside the image, which few families take.`]
      : []),
  ];
}
