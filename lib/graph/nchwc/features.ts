// A feature map in blocks of 16 channels. Joining or splitting one only changes its list of segments.
import { ints } from '../../onnx/build';
import type { Attribute } from '../../onnx/ir';
import type { Extent } from './extent';

export const BLOCK = 16;
export const MOST_SEGMENTS = 64;

/** A byte stands for (byte - zero) * scale. A signed value is held with 128 added. */
export interface Quantisation {
  scale: number;
  zero: number;
}

export interface Segment {
  tensor: string;
  firstBlock: number;
  channels: number;
  /** Present where the tensor holds bytes. */
  quantisation?: Quantisation;
}

export interface Features {
  segments: Segment[];
  extent: Extent;
}

export function wholeTensor(tensor: string, channels: number, extent: Extent): Features {
  return { segments: [{ tensor, firstBlock: 0, channels }], extent };
}

export const channelsOf = ({ segments }: Features): number =>
  segments.reduce((sum, { channels }) => sum + channels, 0);

/** Whether only the last block has room left, as in a convolution's output. */
export const isPacked = ({ segments }: Features): boolean =>
  segments.slice(0, -1).every(({ channels }) => channels % BLOCK === 0);

export const tensorsOf = ({ segments }: Features): string[] => segments.map(({ tensor }) => tensor);

export const segmentsOf = ({ segments }: Features): Attribute =>
  ints(segments.flatMap(({ firstBlock, channels }) => [firstBlock, channels]));

/** Returns nothing if a cut would fall inside a block. */
export function sliceChannels(
  features: Features,
  start: number,
  end: number,
): Features | undefined {
  const segments: Segment[] = [];
  let offset = 0;
  for (const segment of features.segments) {
    const [from, to] = [Math.max(start - offset, 0), Math.min(end - offset, segment.channels)];
    offset += segment.channels;
    if (from >= to) continue;
    if (from % BLOCK !== 0 || (to % BLOCK !== 0 && to < segment.channels)) return undefined;
    segments.push({
      ...segment,
      firstBlock: segment.firstBlock + from / BLOCK,
      channels: to - from,
    });
  }
  return segments.length > 0 ? { ...features, segments } : undefined;
}

/** The lengths of the stretches of channels that have no gap inside them. */
function stretchesOf({ segments }: Features): number[] {
  const lengths = [0];
  for (const { channels } of segments) {
    if (lengths.at(-1)! % BLOCK === 0) lengths[lengths.length - 1]! += channels;
    else lengths.push(channels);
  }
  return lengths;
}

export const shareLanes = (a: Features, b: Features): boolean =>
  stretchesOf(a).join() === stretchesOf(b).join();

/** One tensor that has each channel in the block and the lane where `features` have it. */
export function inLanesOf(
  features: Features,
  tensor: string,
  extent: Extent,
  quantisation?: Quantisation,
): Features {
  let blocks = 0;
  const segments = stretchesOf(features).map((channels) => {
    const firstBlock = blocks;
    blocks += Math.ceil(channels / BLOCK);
    return { tensor, firstBlock, channels, quantisation };
  });
  return { segments, extent };
}

export const range = (start: number, end: number): number[] =>
  Array.from({ length: end - start }, (_, i) => start + i);

/** Where each channel lies, counting every lane of every block. */
export function positionsOf({ segments }: Features): number[] {
  let blocks = 0;
  return segments.flatMap(({ channels }) => {
    const start = blocks * BLOCK;
    blocks += Math.ceil(channels / BLOCK);
    return range(start, start + channels);
  });
}

export const holdsBytes = ({ segments }: Features): boolean => !!segments[0]?.quantisation;

/** The one that all the channels share, if they do. */
export function quantisationOf({ segments }: Features): Quantisation | undefined {
  const first = segments[0]?.quantisation;
  const isShared = segments.every(
    ({ quantisation }) =>
      quantisation?.scale === first?.scale && quantisation?.zero === first?.zero,
  );
  return isShared ? first : undefined;
}
