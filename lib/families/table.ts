// Every built-in family. The order does not matter, as the strongest evidence wins.
import { detr } from './detr';
import type { Family } from './family';
import { blazeFace } from './levels/blazeface';
import { fastestDet } from './levels/fastestdet';
import { nanodet } from './levels/nanodet';
import { nanodetPlus } from './levels/nanodet-plus';
import { picodetLevels } from './levels/picodet-levels';
import { retinaFace } from './levels/retinaface';
import { scrfd } from './levels/scrfd';
import { ultrafaceLevels } from './levels/ultraface-levels';
import { yoloFastestV2 } from './levels/yolo-fastest-v2';
import { yolov5Face } from './levels/yolov5-face';
import { yolov5Levels } from './levels/yolov5-levels';
import { yolov8Face } from './levels/yolov8-face';
import { yolov8Levels } from './levels/yolov8-levels';
import { yoloxLevels } from './levels/yolox-levels';
import { mmdeploy } from './ready/mmdeploy';
import { rtmdet } from './ready/rtmdet';
import { tensorflow } from './ready/tensorflow';
import { yolov6Nms, yolov7Nms, yolov9Nms, yoloxNms } from './ready/yolo-nms';
import { picodet } from './picodet';
import { rfDetr } from './rf-detr';
import { rtDetr } from './rt-detr';
import { tensorRtNms } from './ready/tensorrt-nms';
import { torchvision } from './torchvision';
import { ultraface } from './ultraface';
import { ultralyticsRtDetr } from './ultralytics-rt-detr';
import { yolort } from './yolort';
import { yolov10 } from './yolov10';
import { yolov5 } from './yolov5';
import { yolov6 } from './yolov6';
import { yolov8 } from './yolov8';
import { yolov8Nms } from './yolov8-nms';
import { yolox } from './yolox';
import { yunet, yunetOpenCv } from './yunet';

// prettier-ignore
export const FAMILIES: readonly Family[] = [
  yolort, yolov5, yolov6, yolov8, yolov8Nms, yolov10, yolox, picodet, torchvision, ultraface, yunet,
  yunetOpenCv, detr, rtDetr, ultralyticsRtDetr, rfDetr,

  yolov5Levels, yolov8Levels, yoloxLevels, nanodet, nanodetPlus, picodetLevels, fastestDet,
  yoloFastestV2, scrfd, retinaFace, ultrafaceLevels, yolov5Face, yolov8Face, blazeFace,

  rtmdet, mmdeploy, yolov6Nms, yolov7Nms, yolov9Nms, yoloxNms, tensorflow, tensorRtNms,
];
