import { dirname, join } from 'node:path';
import { unpacked } from '../base/asar';
import { HalfboxError } from '../base/errors';

const FILE_NAMES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'libonnxruntime.1.dylib',
  win32: 'onnxruntime.dll',
};

function packageFile(): string {
  try {
    return require.resolve('onnxruntime-node/package.json');
  } catch (cause) {
    const message = 'onnxruntime-node is not installed. Run "npm install onnxruntime-node".';
    throw new HalfboxError('RUNTIME_UNAVAILABLE', message, { cause });
  }
}

export const PACKAGE_ROOT = join(__dirname, '..', '..');

export const runtimeFolder = (): string => dirname(packageFile());

/** The very file that onnxruntime-node's binding links to, so that a process holds one copy. */
export function runtimeLibraryPath(): string {
  const { platform, arch } = process;
  const file = FILE_NAMES[platform] ?? 'libonnxruntime.so.1';
  return unpacked(join(runtimeFolder(), 'bin', 'napi-v6', platform, arch, file));
}

export function runtimeVersion(): string {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- the path is found at run time
  return (require(packageFile()) as { version: string }).version;
}
