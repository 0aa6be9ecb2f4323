// The draft of a description that `halfbox inspect` gives, for the user to edit.
import { writeFile } from 'node:fs/promises';
import { writing } from '../../base/files';
import type { Description } from '../../base/types';
import type { Drafts } from '../../compile/drafts';
import { toJson } from '../output';
import { coloursOf, withInput } from './trials';

/** A guess spells out its input, so that the user sees what there is to change. */
export function firstDraft(drafts: Drafts): Description | null {
  const [first] = drafts.descriptions;
  if (!first || 'extends' in first || first.input) return first ?? null;
  return withInput(first, { fit: 'centre', padding: 114, ...coloursOf(drafts)[0] });
}

/** JSON, with each list of numbers on one line. */
export const formatDraft = (draft: Description): string =>
  `${toJson(draft, 2).replace(/\[\n[-+\d.e,\s]+\]/g, (list) => list.replace(/\s/g, '').replaceAll(',', ', '))}\n`;

/** An earlier file may hold the user's edits, so it is never replaced. */
export const saveDraft = (path: string, draft: Description): Promise<void> =>
  writing(path, writeFile(path, formatDraft(draft), { flag: 'wx' }));
