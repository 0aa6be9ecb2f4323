// NanoDet-Plus: NanoDet's head on four levels, with distances from each cell's corner.
import { levelsFamily } from './family';
import {
  findDistributions,
  hasHardActivations,
  isPlus,
  NANODET_DEFAULTS,
  NANODET_INPUT,
} from './nanodet';

export const nanodetPlus = levelsFamily({
  name: 'nanodet-plus',
  input: { ...NANODET_INPUT, fit: 'stretch' },
  defaults: NANODET_DEFAULTS,
  read(levels, { scope }) {
    const found = findDistributions(levels);
    const isVouchedFor = found?.isOneConv && isPlus(levels, scope) && !hasHardActivations(scope);
    const reason =
      'Its output joins four levels, each one convolution that is split into sigmoid scores and distributions.';
    return (
      found && { head: { ...found.head, cellOffset: 0 }, reason: isVouchedFor ? reason : undefined }
    );
  },
});
