import type { FalseCause, MeasureName } from '../../types';

export const share = (value: number | null | undefined, digits = 3): string =>
  value?.toFixed(digits) ?? '–';

export const whole = (count: number): string => count.toLocaleString('en');

export const MEASURE_WORDS: Record<MeasureName, { noun: string; overlap: string }> = {
  boxes: { noun: 'Box', overlap: 'a box IoU' },
  masks: { noun: 'Mask', overlap: 'a mask IoU' },
  keypoints: { noun: 'Keypoint', overlap: 'a keypoint similarity (OKS)' },
  rotated: { noun: 'Rotated', overlap: 'a rotated IoU' },
};

export const CAUSE_WORDS: Record<FalseCause, { title: string; meaning: string }> = {
  wrongClass: { title: 'Wrong class', meaning: 'It fits a missed object of another class.' },
  duplicate: { title: 'Duplicate', meaning: 'Another detection has that object already.' },
  misplaced: { title: 'Poor fit', meaning: 'The class is right, but the overlap is 0.1 to 0.5.' },
  background: { title: 'Background', meaning: 'No such object is labelled there.' },
};
