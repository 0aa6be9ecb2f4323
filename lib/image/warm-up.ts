import { inLane } from './lanes';

const ONE_PIXEL_PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNgYGAAAAAEAAH2FzhVAAAAAElFTkSuQmCC';

let warming: Promise<unknown> | undefined;

/** Starts the decoder's thread, and sharp in it, while a model loads. A real image reports any fault. */
export function warmUpDecoder(): void {
  const job = { job: 'decode', name: 'a pixel', lane: 'quick', options: { maxPixels: 1 } } as const;
  warming ??= inLane(
    { ...job, image: new Uint8Array(Buffer.from(ONE_PIXEL_PNG, 'base64')) },
    undefined,
  ).catch(() => undefined);
}
