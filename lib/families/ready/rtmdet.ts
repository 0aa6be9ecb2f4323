// RTMDet with NMS, as MMDeploy exports it or with its outputs rearranged.
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from '../family';
import { hasDetsAndLabels, MMDEPLOY_DEFAULTS, mmdeployHead, RTMDET_INPUT } from './mmdeploy';
import { stemShape } from '../structure';
import { networkKind } from './network-kind';
import { findReadyBoxes } from './ready-boxes';

/** Only RTMDet-nano has so narrow a stem, and its authors train it at half the size of the others. */
const NANO_STEM = 8;

function match(evidence: Evidence): Match | undefined {
  const { scope } = evidence;
  const ready = findReadyBoxes(scope);
  if (!ready) return undefined;
  const side = stemShape(scope)[0] === NANO_STEM ? 320 : 640;
  const head = mmdeployHead(evidence, ready, { size: { width: side, height: side } });
  if (!head) return undefined;
  if (networkKind(scope, ready) === 'rtmdet')
    return matchBy('structure', head, "It has RTMDet's backbone, and selects its boxes by NMS.");
  return hasDetsAndLabels(scope, ready) ? ifTrusted(evidence, head) : undefined;
}

export const rtmdet: Family = {
  name: 'rtmdet',
  input: RTMDET_INPUT,
  defaults: MMDEPLOY_DEFAULTS,
  match,
};
