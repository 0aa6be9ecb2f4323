import { dirname, join } from 'node:path';
import { check } from '../../base/schemas';
import { runtimeLibraryPath } from '../library';
import { GPU, NUMBERED_ENTRY } from './gpu';
import type { Provider } from './provider';

export const dml: Provider = {
  ...GPU,
  name: 'dml',
  runtimeName: 'DmlExecutionProvider',
  systems: 'Windows',
  isBundled: true,
  isNumbered: true,
  mayLackFp16: true,
  takesPlainNetwork: true,
  compilesGraph: true,
  setUp: (entry) => ({
    append: {
      name: 'dml',
      options: [],
      argument: check('dml', NUMBERED_ENTRY, entry).deviceId,
      libraryPath: join(dirname(runtimeLibraryPath()), 'DirectML.dll'),
      remedy:
        'Cannot run on DirectML. It needs a GPU with a DirectX 12 driver, and "halfbox devices" ' +
        'lists the GPUs in the order of their numbers.',
    },
  }),
  listAdapters: (handle) => handle.listAdapters(),
};
