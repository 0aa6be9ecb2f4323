// Saves and lists the ranked trials of `halfbox inspect --try`.
import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { draw } from '../../api/draw';
import { writing } from '../../base/files';
import { printable } from '../../base/printable';
import { abridged } from '../../base/words';
import type { Description } from '../../base/types';
import { nameOfScaling } from '../../families/plausible-scalings';
import type { Pixels } from '../../image/pixels';
import { formatTable } from '../output';
import { formatDraft } from './draft';
import type { Trial } from './trials';

/** Below this, the best trial is no more believable than noise. */
const LEAST_STEADINESS = 0.15;

export interface Preview extends Trial {
  rank: number;
  /** The paths of the drawing and of the description. */
  preview: string;
  file: string;
}

/** The folder is always a new one inside `parent`, so that nothing of the user's is replaced. */
export async function savePreviews(
  trials: readonly Trial[],
  image: Pixels,
  parent: string,
): Promise<Preview[]> {
  await writing(parent, mkdir(parent, { recursive: true }));
  const folder = await writing(parent, mkdtemp(join(parent, 'halfbox-try-')));
  const saved: Preview[] = [];
  for (const [i, trial] of trials.entries()) {
    const stem = join(folder, String(i + 1).padStart(2, '0'));
    const [preview, file] = [`${stem}.jpg`, `${stem}.json`];
    await writing(preview, writeFile(preview, await draw(image, trial.detections)));
    await writing(file, writeFile(file, formatDraft(trial.description)));
    saved.push({ rank: i + 1, preview, file, ...trial });
  }
  return saved;
}

function summariseHead(draft: Description): string {
  if ('extends' in draft) return draft.extends;
  const words = Object.entries(draft.head).flatMap(([field, value]: [string, unknown]) => {
    if (value === true) return field;
    if (['layout', 'boxFormat', 'corners', 'activation'].includes(field)) return String(value);
    return ['background', 'cellOffset', 'bins'].includes(field) ? `${field} ${String(value)}` : [];
  });
  return words.join(', ');
}

function summariseInput({ input: { order, mean, std, fit } = {} }: Description): string {
  const scaling = mean && std && nameOfScaling({ mean, std });
  return [order?.toUpperCase(), scaling, fit].filter(Boolean).join(', ') || 'as it is';
}

export function formatPreviews(previews: readonly Preview[]): string[] {
  const [best] = previews;
  if (!best) return ['No description that halfbox can guess fits this model.'];
  const rows = previews.map(({ preview, description, detections, steadiness }) => [
    printable(preview),
    printable(summariseHead(description)),
    summariseInput(description),
    abridged([...new Set(detections.map(({ label }) => label))], 3),
    String(detections.length),
    steadiness.toFixed(2),
  ]);
  return [
    ...formatTable([['preview', 'head', 'input', 'labels', 'boxes', 'steadiness'], ...rows], 4),
    '',
    ...(best.steadiness < LEAST_STEADINESS
      ? ['None of these looks right. Check that the image clearly shows what the model detects.']
      : []),
    `Look at the previews, and use the description beside the best one: --family ${printable(best.file)}`,
  ];
}
