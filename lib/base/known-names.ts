// Names that editors complete. Each type also takes any other string, as released programs pass them.

type Open<Known extends string> = Known | (string & NonNullable<unknown>);

// prettier-ignore
export type FamilyName = Open<
  | 'yolort' | 'yolov5' | 'yolov6' | 'yolov8' | 'yolov8-nms' | 'yolov10' | 'yolox' | 'picodet'
  | 'torchvision' | 'ultraface' | 'yunet' | 'yunet-opencv' | 'detr' | 'rt-detr' | 'rf-detr'
  | 'ultralytics-rt-detr' | 'yolov5-levels' | 'yolov8-levels' | 'yolox-levels' | 'picodet-levels'
  | 'nanodet' | 'nanodet-plus' | 'fastestdet' | 'yolo-fastest-v2' | 'scrfd' | 'retinaface'
  | 'ultraface-levels' | 'yolov5-face' | 'yolov8-face' | 'blazeface' | 'rtmdet' | 'mmdeploy'
  | 'yolov6-nms' | 'yolov7-nms' | 'yolov9-nms' | 'yolox-nms' | 'tensorflow' | 'tensorrt-nms'
>;

// prettier-ignore
export type KnownChangeCode =
  | 'INLINE_FUNCTIONS' | 'SINK_CASTS' | 'SORT_NODES' | 'FREEZE_WEIGHTS' | 'DROP_SPATIAL'
  | 'LOWER_IR_VERSION' | 'LOWER_OPSET' | 'SKIP_ROUNDING' | 'EXPAND_FUSED' | 'REPAIR_QUANTISATION' | 'REPLACE_TENSORRT_NMS'
  | 'REPAIR_TYPES' | 'REPAIR_DECLARATIONS' | 'LEGACY_RESIZE' | 'RAISE_OPSET' | 'UPDATE_RESIZE'
  | 'HARD_ACTIVATIONS' | 'NMS_BY_CLASS_ID' | 'NARROW_TO_FP16' | 'WIDEN_TO_FP32' | 'KEEP_FP32'
  | 'FUSE_YOLORT_TAIL' | 'WIDEN_COORDINATES' | 'REPLACE_KERNEL' | 'OPSET_FOR_CUDA' | 'REMOVE_CASTS'
  | 'EXPAND_QUANTISED' | 'FUSE_DISTRIBUTIONS' | 'FUSE_SIGMOID_ROWS' | 'FUSE_HEAD' | 'FUSE_RESIZING'
  | 'BLOCK_CONVOLUTIONS' | 'QUANTISE';

export type ChangeCode = Open<KnownChangeCode>;

export type InstructionSetName = Open<'avx512' | 'avx2' | 'neon' | 'scalar'>;

export type SelectionOptionName = Open<
  'scoreThreshold' | 'iouThreshold' | 'maxDetections' | 'classAgnostic' | 'multiLabel'
>;
