// PicoDet without its postprocessing.
import { picodet } from '../picodet';
import { levelsFamily } from './family';
import { findDistributions, hasHardActivations } from './nanodet';

export const picodetLevels = levelsFamily({
  ...picodet,
  name: 'picodet-levels',
  // Its configuration's 0.025 is meant for measuring mAP, and PaddleDetection draws from 0.5 up.
  defaults: { ...picodet.defaults, scoreThreshold: 0.5 },
  read(levels, { scope }) {
    const found = findDistributions(levels);
    const isVouchedFor =
      found?.scores[0].activation === 'gated' || (found?.isOneConv && hasHardActivations(scope));
    const reason = "Each level has PicoDet's scores, and a distribution over each distance.";
    return found && { head: found.head, reason: isVouchedFor ? reason : undefined };
  },
});
