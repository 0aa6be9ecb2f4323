// A description that `halfbox convert` has put into a model's metadata, as JSON.
import { HalfboxError, messageOf } from '../base/errors';
import { check } from '../base/schemas';
import type { Description } from '../base/types';
import type { Model } from '../onnx/ir';
import { FAMILY_DESCRIPTION } from './description-schema';
import type { Match } from './family';

export const DESCRIPTION_KEY = 'halfbox.family';

export const STORED_MATCH: Omit<Match, 'head'> = {
  basis: 'metadata',
  reasons: ['Its metadata holds a description.'],
};

export function storedDescription({ metadata }: Model): Description | undefined {
  const text = metadata.get(DESCRIPTION_KEY);
  try {
    return text === undefined ? undefined : check('family', FAMILY_DESCRIPTION, JSON.parse(text));
  } catch (cause) {
    const problem = `The description in the model's metadata cannot be used: ${messageOf(cause)}`;
    const remedy = 'Upgrade halfbox if a newer one stored it, or set the family option (--family).';
    throw new HalfboxError('INVALID_MODEL', `${problem} ${remedy}`, { cause });
  }
}
