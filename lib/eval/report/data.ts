// What the page is given. It is the result itself, so the page and the JSON cannot disagree.
import type { Evaluation } from '../types';

export interface Runs {
  /** The model's file name. */
  model: string;
  /** The precision of each result. */
  titles: string[];
  results: Evaluation[];
}

export interface ReportData extends Runs {
  /** Small copies of the worst images as data: URLs, by file. Null if it could not be read again. */
  photos: [file: string, url: string | null][];
}
