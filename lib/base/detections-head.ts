/** Some columns of one of the model's outputs. */
export interface OutputPart {
  /** The output's name. It can be left out where there is only one. */
  output?: string;
  /** The first column along the last axis, 0 by default. */
  start?: number;
}

/** The outputs of a model that selects its boxes itself, with a row for each detection. */
export interface DetectionsFormat {
  layout: 'detections';
  /** Four columns of [rows, columns] or [batch, rows, columns]. */
  boxes: OutputPart;
  scores: OutputPart;
  classIds: OutputPart;
  /** Which image of the batch a row belongs to. */
  imageIndex?: OutputPart;
  /** How many of the rows are detections. */
  count?: Pick<OutputPart, 'output'>;
  /** `'xyxy'` by default. */
  corners?: 'xyxy' | 'yxyx';
  /** Coordinates run from 0 to 1, and not in pixels of the input. */
  normalised?: boolean;
  /** The id that the model gives to the class which halfbox reports as 0. It is 0 by default. */
  firstClassId?: number;
}
