import { ownMemory, type Reply, toFailure } from '../base/reply';
import { jobs, type Request } from './jobs';

/** The result's bytes can be transferred. */
export async function perform({
  job,
  source,
  options,
  isCached,
}: Request): Promise<Reply<{ bytes?: Uint8Array<ArrayBuffer> }>> {
  try {
    const result = await jobs[job](source, options as never, isCached);
    return {
      result: { ...result, bytes: 'bytes' in result ? ownMemory(result.bytes) : undefined },
    };
  } catch (error) {
    return toFailure(error, { code: 'INVALID_MODEL', message: 'Cannot prepare the model' });
  }
}
