// A feature map in blocks of 16 channels. Joining or splitting one only changes its list of segments.
import { ints } from '../../onnx/build';
import type { Attribute } from '../../onnx/ir';

export const BLOCK = 16;

export interface Segment {
  tensor: string;
  firstBlock: number;
  channels: number;
  /** Whether it is all of its tensor. */
  whole: boolean;
}

/** Features that share one of these have one height and width, even where those are not known. */
export interface Extent {
  sides?: number[];
}

export interface Features {
  segments: Segment[];
  extent: Extent;
}

export function wholeTensor(tensor: string, channels: number, extent: Extent = {}): Features {
  return { segments: [{ tensor, firstBlock: 0, channels, whole: true }], extent };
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
    const whole = segment.whole && to - from === segment.channels;
    segments.push({
      ...segment,
      firstBlock: segment.firstBlock + from / BLOCK,
      channels: to - from,
      whole,
    });
  }
  return segments.length > 0 ? { ...features, segments } : undefined;
}
