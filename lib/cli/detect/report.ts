import { codeOf, HalfboxError } from '../../base/errors';
import { printable } from '../../base/printable';
import { abridged, counted } from '../../base/words';
import { printError } from '../output';
import type { Progress } from '../progress';
import { type Entry, failed } from './entry';
import type { Format } from './formats';
import type { Inputs } from './inputs';
import { uniqueNames } from './names';
import type { Pictures } from './pictures';
import type { Sink } from './sink';
import type { Step } from './sweep';

interface Outputs {
  format: Format;
  sink: Sink;
  pictures: Pictures;
  progress: Progress;
}

/** These come of a slip in the command, and say nothing about an image. */
const NOT_READ = ['FILE_NOT_FOUND', 'FFMPEG_UNAVAILABLE'];

/** Whatever ends it, the output is left well-formed. A run that breaks replaces no results. */
export async function report(
  steps: AsyncIterable<Step>,
  { files, failures }: Inputs,
  { format, sink, pictures, progress }: Outputs,
): Promise<void> {
  const nameOf = uniqueNames(files);
  const failedFiles = new Set<string>();
  let [hasRead, isBroken] = [false, false];
  const emit = async (entry: Entry, name = '', input = -1): Promise<void> => {
    if ('error' in entry) {
      failedFiles.add(entry.file);
      progress.aside(() => printError(entry.error));
    }
    hasRead ||= !('error' in entry) || !NOT_READ.includes(entry.error.code);
    await sink.write(format.text(entry, name, input), 'error' in entry ? undefined : name);
  };

  try {
    await sink.write(format.start ?? '');
    for (const failure of failures) await emit(failure);
    let done = 0;
    for await (const { entry, input, image, expected } of steps) {
      const name = nameOf(input, 'error' in entry ? undefined : entry.frame);
      try {
        if (!('error' in entry)) await pictures.save(name, image!, entry);
      } catch (error) {
        if (!(error instanceof HalfboxError)) throw error;
        await emit(failed(entry.file, error));
        continue;
      } finally {
        progress.update(++done, expected);
      }
      await emit(entry, name, input);
      if ('error' in entry || entry.frame) continue;
      for (const saved of [entry.drawing, abridged(entry.crops ?? [], 1)])
        if (saved) progress.aside(() => console.error(`Saved ${printable(saved)}`));
    }
  } catch (error) {
    isBroken = codeOf(error) !== 'ABORTED';
    throw error;
  } finally {
    progress.stop();
    await sink.close?.(hasRead && !isBroken);
  }
  const total = files.length + failures.length;
  if (failedFiles.size > 0 && total > 1) {
    console.error(
      `halfbox: ${failedFiles.size} of ${counted(total, 'input')} failed: ${abridged([...failedFiles], 20)}`,
    );
  }
}
