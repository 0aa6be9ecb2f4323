// Starts ffmpeg.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { codeOf, HalfboxError, messageOf } from '../base/errors';
import { FfmpegLog } from './ffmpeg-log';

export interface Ffmpeg {
  child: ChildProcessWithoutNullStreams;
  log: FfmpegLog;
  /** Whether it ended by itself, and well. Settles once all that it wrote has been read. */
  succeeded: Promise<boolean>;
}

/** A report would hold the command line, and so any password. */
const environment = (): NodeJS.ProcessEnv => ({
  ...process.env,
  AV_LOG_FORCE_NOCOLOR: '1',
  FFREPORT: undefined,
});

/** A new process gets its parent's group's signals until it has left it. It has then done nothing. */
export async function wasInterrupted({ child, succeeded }: Ffmpeg): Promise<boolean> {
  await succeeded;
  return ['SIGINT', 'SIGTERM', 'SIGHUP'].includes(child.signalCode ?? '');
}

async function versionText(mayRetry = true): Promise<string> {
  const ffmpeg = startFfmpeg(['-version']);
  await once(ffmpeg.child, 'spawn');
  const said = await text(ffmpeg.child.stdout);
  if (await ffmpeg.succeeded) return said;
  if (mayRetry && (await wasInterrupted(ffmpeg))) return versionText(false);
  throw new Error('`ffmpeg -version` fails');
}

/** As in 501 for 5.1. A build from the development branch has no number, and counts as new. */
export async function ffmpegVersion(task: string): Promise<number> {
  try {
    const [, major, minor] = /^ffmpeg version n?(\d+)\.(\d+)/.exec(await versionText()) ?? [];
    return major ? 100 * Number(major) + Number(minor) : Infinity;
  } catch (cause) {
    const reason = codeOf(cause) === 'ENOENT' ? 'there is none on the PATH' : messageOf(cause);
    const message = `${task} needs ffmpeg, but ${reason}. Install it.`;
    throw new HalfboxError('FFMPEG_UNAVAILABLE', message, { cause });
  }
}

/** No frame is repeated or dropped to make the rate even. */
export const keepTimes = (version: number): string[] => [
  version >= 501 ? '-fps_mode' : '-vsync',
  'passthrough',
];

export function startFfmpeg(args: readonly string[]): Ffmpeg {
  const quiet = ['-nostdin', '-hide_banner', '-nostats', '-loglevel', 'repeat+level+info'];
  // In a process group of its own, so that Ctrl-C is for the application to answer.
  const options = { env: environment(), detached: true, windowsHide: true };
  const child = spawn('ffmpeg', [...quiet, ...args], options);
  const log = new FfmpegLog(child.stderr);
  child.on('error', (error) => (log.firstError ??= error.message));
  // It stops reading when it fails, and its log says why.
  child.stdin.on('error', () => undefined);
  const succeeded = new Promise<boolean>((resolve) =>
    child.on('close', (status) => resolve(status === 0)),
  );
  return { child, log, succeeded };
}

/** Resolves once ffmpeg has taken the bytes, with false if it no longer reads. */
export const send = ({ child }: Ffmpeg, bytes: Uint8Array): Promise<boolean> =>
  new Promise((resolve) => child.stdin.write(bytes, (error) => resolve(!error)));
