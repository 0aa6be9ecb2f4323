import { existsSync, readdirSync } from 'node:fs';
import { arch, platform } from 'node:os';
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

function binaryFolder(): string {
  try {
    // File tracers, such as that of Next.js, follow this and take the libraries beside the binding.
    return dirname(
      require.resolve(
        `onnxruntime-node/bin/napi-v6/${platform()}/${arch()}/onnxruntime_binding.node`,
      ),
    );
  } catch {
    // halfbox does not load the binding, so a deployment may have left it out.
    return join(runtimeFolder(), 'bin', 'napi-v6', platform(), arch());
  }
}

export const PACKAGE_ROOT = join(__dirname, '..', '..');

export const runtimeFolder = (): string => dirname(packageFile());

export function libraryIn(folder: string, system: NodeJS.Platform): string {
  const usual = join(folder, FILE_NAMES[system] ?? 'libonnxruntime.so.1');
  if (system !== 'darwin' || existsSync(usual) || !existsSync(folder)) return usual;
  // Before 1.26, the package for macOS has the library only under its full version.
  const versioned = readdirSync(folder).find((name) => /^libonnxruntime\..+\.dylib$/.test(name));
  return versioned ? join(folder, versioned) : usual;
}

/** The very file that onnxruntime-node's binding links to, so that a process holds one copy. */
export const runtimeLibraryPath = (): string => libraryIn(unpacked(binaryFolder()), platform());

/** 24 for version 1.24.2. */
export const runtimeMinorVersion = (): number => Number(runtimeVersion().split('.')[1]);

export function runtimeVersion(): string {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- the path is found at run time
  return (require(packageFile()) as { version: string }).version;
}
