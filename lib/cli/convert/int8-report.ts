// What `convert --precision int8` says about its result.
import { counted } from '../../base/words';
import type { Agreement } from '../../eval/agreement';
import { formatTable } from '../output';
import type { Both } from './compare';

/** Below the first, or past the second, a loss is more than chance on a few dozen images. */
const POOR_AGREEMENT = 0.9;
const POOR_MAP_LOSS = 0.02;

export interface Int8Report {
  calibrationImages: number;
  /** Those on which the agreement and the speed were measured. */
  heldOutImages: number;
  agreement: Agreement;
  inferenceMs: Both<number>;
  /** On all the images that were held out. Only with annotations. */
  mAP?: Both<number | null> & { images: number };
  warnings: string[];
}

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

export function warningsAbout({ agreement, mAP, inferenceMs }: Int8Report): string[] {
  const remedy = 'Calibrate on images more like these, or keep the original.';
  const loss = (mAP?.original ?? 0) - (mAP?.int8 ?? 0);
  const { share } = agreement;
  return [
    share === null &&
      'Neither model found anything in the held-out images, so their agreement is unknown. Calibrate on images that show the objects.',
    share !== null &&
      share < POOR_AGREEMENT &&
      `The quantised model agrees poorly with the original, on ${percent(share)} of the objects. ${remedy}`,
    loss > POOR_MAP_LOSS && `The quantised model loses ${loss.toFixed(3)} mAP. ${remedy}`,
    inferenceMs.int8 > inferenceMs.original &&
      'The quantised model is slower than the original on this machine.',
  ].filter((warning) => warning !== false);
}

function formatAgreement({ objects, share, meanIou, meanScoreChange }: Agreement): string {
  if (share === null) return 'Neither model found any object.';
  const found = `Both models found ${percent(share)} of the ${counted(objects, 'object')} that either found.`;
  if (meanIou === null || meanScoreChange === null) return found;
  return `${found}\nOn average their boxes have an IoU of ${meanIou.toFixed(3)}, and their scores differ by ${meanScoreChange.toFixed(3)}.`;
}

export function formatInt8Report(report: Int8Report): string[] {
  const { calibrationImages, heldOutImages, agreement, inferenceMs, mAP } = report;
  const row = (
    title: string,
    { original, int8 }: Both<number | null>,
    digits: number,
  ): string[] => [title, ...[original, int8].map((value) => value?.toFixed(digits) ?? '-')];
  const rows = [
    ['', 'original', 'int8'],
    ...(mAP ? [row(`mAP on ${counted(mAP.images, 'image')}`, mAP, 4)] : []),
    row('inference ms, p50', inferenceMs, 1),
  ];
  return [
    '',
    `Calibrated on ${counted(calibrationImages, 'image')}, and compared on ${counted(heldOutImages, 'other')}.`,
    formatAgreement(agreement),
    '',
    ...formatTable(rows, 1),
  ];
}
