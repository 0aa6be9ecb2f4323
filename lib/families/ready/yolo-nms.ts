// YOLOv6, YOLOv7, YOLOv9 and YOLOX end to end: the authors' exports for ONNX Runtime, and files to
// which NMS was added later. They share their forms of output, so the network tells them apart.
import type { Preprocessing } from '../../geometry/preprocessing';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from '../family';
import { hasDetsAndLabels } from './mmdeploy';
import { type NetworkKind, networkKind } from './network-kind';
import { findReadyBoxes, type ReadyBoxes } from './ready-boxes';
import { readyHead } from './ready-head';
import { looksLikeTensorflow } from './tensorflow';
import { findSelectedHead } from '../ultralytics';
import { YOLO_DEFAULTS, YOLO_INPUT } from '../yolo';
import { yolort } from '../yolort';
import { yolox } from '../yolox';

function belongsElsewhere(evidence: Evidence, ready: ReadyBoxes): boolean {
  const { scope } = evidence;
  return (
    hasDetsAndLabels(scope, ready) ||
    looksLikeTensorflow(scope, ready) ||
    !!findSelectedHead(evidence) ||
    !!yolort.match({ ...evidence, trusted: false })
  );
}

function endToEnd(name: string, input: Preprocessing, kinds: NetworkKind[], title: string): Family {
  function match(evidence: Evidence): Match | undefined {
    const ready = findReadyBoxes(evidence.scope);
    if (!ready || belongsElsewhere(evidence, ready)) return undefined;
    const kind = networkKind(evidence.scope, ready);
    const isOwn = !!kind && kinds.includes(kind);
    const head = readyHead(evidence, ready);
    if (!head || !isOwn) return head && ifTrusted(evidence, head);
    return matchBy(
      'structure',
      head,
      `It has a head like ${title}'s, and selects its boxes by NMS.`,
    );
  }
  return { name, input, defaults: YOLO_DEFAULTS, match };
}

export const yolov6Nms = endToEnd('yolov6-nms', YOLO_INPUT, ['yolov6'], 'YOLOv6');
export const yolov7Nms = endToEnd('yolov7-nms', YOLO_INPUT, ['yolov7'], 'YOLOv7');
export const yolov9Nms = endToEnd('yolov9-nms', YOLO_INPUT, ['yolov9', 'yolo-like'], 'YOLOv9');
export const yoloxNms = {
  ...endToEnd('yolox-nms', yolox.input, ['yolox'], 'YOLOX'),
  otherInputs: yolox.otherInputs,
};
