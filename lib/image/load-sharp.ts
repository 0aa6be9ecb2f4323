import type Sharp from 'sharp';
import { HalfboxError, messageOf } from '../base/errors';

/** Loaded on first use, so that raw pixels never bring libvips into the process. */
export function loadSharp(): typeof Sharp {
  try {
    // eslint-disable-next-line @typescript-eslint/no-require-imports
    return require('sharp') as typeof Sharp;
  } catch (cause) {
    const message = `Cannot load sharp, which decodes images. ${messageOf(cause)}`;
    throw new HalfboxError('ADDON_UNAVAILABLE', message, { cause });
  }
}
