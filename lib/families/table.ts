// Every built-in family. The order does not matter, as the strongest evidence wins.
import { detr } from './detr';
import type { Family } from './family';
import { picodet } from './picodet';
import { rtDetr } from './rt-detr';
import { torchvision } from './torchvision';
import { ultraface } from './ultraface';
import { ultralyticsRtDetr } from './ultralytics-rt-detr';
import { yolort } from './yolort';
import { yolov10 } from './yolov10';
import { yolov5 } from './yolov5';
import { yolov8 } from './yolov8';
import { yolov8Nms } from './yolov8-nms';
import { yolox } from './yolox';
import { yunet, yunetOpenCv } from './yunet';

// prettier-ignore
export const FAMILIES: readonly Family[] = [
  yolort, yolov5, yolov8, yolov8Nms, yolov10, yolox, picodet, torchvision, ultraface, yunet,
  yunetOpenCv, detr, rtDetr, ultralyticsRtDetr,
];
