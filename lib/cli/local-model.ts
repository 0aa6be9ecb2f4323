import { Presets, SingleBar } from 'cli-progress';
import { toPath } from '../base/files';
import { printable } from '../base/printable';
import { fetchModel } from '../hub/fetch-model';
import { isHubName } from '../hub/location';

/** The path of a command's model, after any download. Progress shows on a terminal only. */
export async function localModel(model: string): Promise<string> {
  if (!isHubName(model)) return toPath('the model', model);
  const format = 'Downloading {file} {bar} {percentage}% of {megabytes} MB, {eta_formatted} left';
  const bar = new SingleBar(
    { format, barsize: 20, clearOnComplete: true, linewrap: true },
    Presets.legacy,
  );
  let current: string | undefined;
  try {
    return await fetchModel(model, {
      onDownload({ file, loaded, total }) {
        if (file === current) return bar.update(loaded);
        current = file;
        bar.start(total, loaded, { file: printable(file), megabytes: (total / 1e6).toFixed(1) });
      },
    });
  } finally {
    bar.stop();
  }
}
