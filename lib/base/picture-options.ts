// What `draw` and `crop` take and give.

export type ImageFormat = 'jpeg' | 'png' | 'webp';

export interface DrawOptions {
  /** `'jpeg'` by default. */
  format?: ImageFormat;
  maxPixels?: number;
  /** CSS colours: one for all, a list that class ids cycle through, or one for each label. */
  colors?: string | readonly string[] | Readonly<Record<string, string>>;
  /** In pixels. By default it grows with the image. 0 leaves out boxes and keypoints. */
  lineWidth?: number;
  /** Whether labels and scores are shown. */
  captions?: boolean;
  /** Hides each mask, rotated box or box. Lines and captions are then drawn only if asked for. */
  blur?: boolean;
  /** Pairs of keypoints to join, by their indices. The default for 17 keypoints is COCO's. */
  skeleton?: readonly (readonly [number, number])[];
  /** Keypoints with a lower score are left out. 0.5 by default. */
  keypointThreshold?: number;
  /** Further lines to draw, such as where things are counted. */
  guides?: readonly Guide[];
}

export interface Guide {
  /** Joined in order. For a polygon, repeat the first at the end. */
  points: readonly { x: number; y: number }[];
  /** Shown at the first point. */
  caption?: string;
}

export interface CropOptions {
  /** Gives image files in place of pixels. */
  format?: ImageFormat;
  /** Pixels to add on each side. */
  padding?: number;
  /** Makes all but the mask transparent and black. */
  cutOut?: boolean;
  maxPixels?: number;
}

/** RGB pixels, or RGBA with `cutOut`. `x` and `y` are where its top left corner is in the image. */
export interface Crop {
  data: Uint8Array;
  x: number;
  y: number;
  width: number;
  height: number;
  channels: 3 | 4;
}
