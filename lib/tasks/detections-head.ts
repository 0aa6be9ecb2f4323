import type { DetectionsFormat, OutputPart } from '../base/detections-head';
import type { Size } from '../base/types';
import type { SelectionControls } from '../graph/analysis/selection-controls';
import type { Selection } from './selection';

export type NamedPart = Required<OutputPart>;

/** The graph keeps the nodes that select its boxes, and Detect reads its outputs. */
export interface DetectionsHead extends Pick<
  DetectionsFormat,
  'corners' | 'normalised' | 'firstClassId'
> {
  kind: 'detections';
  boxes: NamedPart;
  scores: NamedPart;
  classIds: NamedPart;
  imageIndex?: NamedPart;
  count?: string;
  /** What the coordinates must be divided by to run from 0 to 1. */
  extent?: Size;
  controls: SelectionControls;
  unchangeable: (keyof Selection)[];
  /** Past this many detections, the graph's own limits may drop some. */
  mostDetections: number;
}
