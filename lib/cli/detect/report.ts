import { codeOf, HalfboxError } from '../../base/errors';
import { printable } from '../../base/printable';
import { abridged, counted } from '../../base/words';
import { printError } from '../output';
import type { Progress } from '../progress';
import { type Entry, failed, type Summary } from './entry';
import type { Format } from './formats';
import type { Inputs } from './inputs';
import { uniqueNames } from './names';
import type { Pictures } from './pictures';
import type { Sink } from './sink';
import type { Step, SummaryStep } from './sweep';
import { summaryLines } from './track-formats';

interface Outputs {
  format: Format;
  sink: Sink;
  /** Gets the events, while the results go to a file. */
  aside?: { format: Format; sink: Sink };
  pictures: Pictures;
  progress: Progress;
}

/** These come of a slip in the command, and say nothing about an image. */
const NOT_READ = ['FILE_NOT_FOUND', 'FFMPEG_UNAVAILABLE', 'VIDEO_UNAVAILABLE'];

/** Whatever ends it, the output is left well-formed. A run that breaks replaces no results. */
export async function report(
  steps: AsyncIterable<Step | SummaryStep>,
  { files, failures }: Inputs,
  { format, sink, aside, pictures, progress }: Outputs,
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
    const events = aside?.format.text(entry, name, input);
    if (events) await aside?.sink.write(events);
  };
  const sumUp = async (summary: Summary): Promise<void> => {
    for (const each of [{ format, sink }, aside])
      if (each?.format.summary) await each.sink.write(each.format.summary(summary));
    progress.aside(() => console.error(summaryLines(summary).join('\n')));
  };

  try {
    await sink.write(format.start ?? '');
    for (const failure of failures) await emit(failure);
    let done = 0;
    for await (const step of steps) {
      if ('summary' in step) {
        await sumUp(step.summary);
        continue;
      }
      const { entry, input, image, expected, scene, summarySoFar } = step;
      try {
        if (!('error' in entry)) await pictures.addToVideo(image!, entry, scene);
      } catch (error) {
        // A disk that the video has filled must not cost the counts of the hours before.
        if (summarySoFar) await sumUp(summarySoFar());
        throw error;
      }
      const name = nameOf(input, 'error' in entry ? undefined : entry.frame);
      try {
        if (!('error' in entry)) await pictures.save(name, image!, entry, scene);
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
    await Promise.resolve(sink.close?.(hasRead && !isBroken)).finally(async () => {
      const saved = await pictures.close();
      if (saved) console.error(`Saved ${printable(saved)}`);
    });
  }
  const total = files.length + failures.length;
  if (failedFiles.size > 0 && total > 1) {
    console.error(
      `halfbox: ${failedFiles.size} of ${counted(total, 'input')} failed: ${abridged([...failedFiles], 20)}`,
    );
  }
}
