// The worker hashes the very bytes that it used, so a file that is replaced meanwhile cannot leave
// its graph under another's name.
import type { SideFiles } from '../../base/side-files';
import type { WeightsRead } from '../../onnx/io/external-weights';
import { type ModelFile, readModel, type Source } from '../../onnx/io/read-model';
import { digestOf, type Range } from './digest';
import { LIMITS } from './folder';
import type { Origin, OtherFile } from './origin';

function toOtherFile({ path, size, parts }: WeightsRead): OtherFile {
  const ranges = parts.map(({ offset, bytes }): Range => [offset, bytes.length]);
  return { path, content: { size, ranges, digest: digestOf(...parts.map(({ bytes }) => bytes)) } };
}

/** A model that is too large for the cache has no origin. */
export async function readWithOrigin(source: Source): Promise<ModelFile & { origin?: Origin }> {
  const others: OtherFile[] = [];
  let total = 0;
  const file = await readModel(source, (read) => {
    for (const { bytes } of read.parts) total += bytes.length;
    if (total <= LIMITS.entryBytes) others.push(toOtherFile(read));
  });
  if (total > LIMITS.entryBytes || !file.weights.inlined) return file;
  return { ...file, origin: { digest: digestOf(file.bytes), folder: file.folder, others } };
}

export function addSideFiles({ others }: Origin, files: SideFiles): void {
  for (const [path, bytes] of files) {
    others.push(
      bytes ? toOtherFile({ path, size: bytes.length, parts: [{ offset: 0, bytes }] }) : { path },
    );
  }
}
