import { HalfboxError, messageOf } from '../base/errors';
import { readTextFile } from '../base/files';
import { check } from '../base/schemas';
import type { DetectorOptions } from '../base/types';
import { FAMILY_DESCRIPTION } from '../families/description-schema';

export const FAMILY_FLAG = [
  '--family <name>',
  'the family of a model that is not recognised, or a JSON file that describes it',
] as const;

/** No family has a dot or a slash in its name. */
export const familyFile = (flag: string | undefined): string | undefined =>
  flag !== undefined && /[./\\]/.test(flag) ? flag : undefined;

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    // Only newer versions of Node give the line.
    const reason = messageOf(cause).replace(
      /at position (\d+).*$/,
      (_, position: string) => `on line ${text.slice(0, Number(position)).split('\n').length}`,
    );
    const remedy = 'Put names in double quotes, and leave out comments and trailing commas.';
    throw new Error(`it is not JSON (${reason}). ${remedy}`, { cause });
  }
}

/** A family's name, or the description in the file that the flag names. */
export async function readFamily(flag: string | undefined): Promise<DetectorOptions['family']> {
  const path = familyFile(flag);
  if (path === undefined) return flag;
  const text = await readTextFile('family description', path);
  try {
    return check('family', FAMILY_DESCRIPTION, parseJson(text));
  } catch (cause) {
    const message = `Cannot use the family description ${path}: ${messageOf(cause)}`;
    throw new HalfboxError('INVALID_ARGUMENT', message, { cause });
  }
}
