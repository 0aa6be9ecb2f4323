import { isRawImage, type Pixels } from './pixels';

/** An absolute path, a file's bytes, or pixels. */
export type ImageInput = string | Uint8Array | Pixels;

/** What messages call it. */
export function nameOf(image: ImageInput): string {
  if (isRawImage(image)) return 'the raw image';
  return typeof image === 'string' ? image : `the ${image.length} bytes given`;
}

/** What moves with it from one thread to another. */
export function memoryOf(image: ImageInput): ArrayBuffer[] {
  const bytes = isRawImage(image) ? image.data : image;
  return typeof bytes === 'string' ? [] : [bytes.buffer as ArrayBuffer];
}
