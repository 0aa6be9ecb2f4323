/** The 80 classes of the COCO data set (cocodataset.org), in the order that detectors number them. */
export const COCO_LABELS: readonly string[] = `
  person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light,
  fire hydrant, stop sign, parking meter, bench, bird, cat, dog, horse, sheep, cow,
  elephant, bear, zebra, giraffe, backpack, umbrella, handbag, tie, suitcase, frisbee,
  skis, snowboard, sports ball, kite, baseball bat, baseball glove, skateboard, surfboard,
  tennis racket, bottle, wine glass, cup, fork, knife, spoon, bowl, banana, apple, sandwich,
  orange, broccoli, carrot, hot dog, pizza, donut, cake, chair, couch, potted plant, bed,
  dining table, toilet, tv, laptop, mouse, remote, keyboard, cell phone, microwave, oven,
  toaster, sink, refrigerator, book, clock, vase, scissors, teddy bear, hair drier, toothbrush`
  .split(',')
  .map((label) => label.trim());

const UNUSED_CATEGORIES = [0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83];

/** The same by COCO's own category ids, 0 to 90, which torchvision and DETR use. */
export const COCO_CATEGORY_LABELS: readonly string[] = UNUSED_CATEGORIES.reduce(
  (labels, id) => labels.toSpliced(id, 0, 'N/A'),
  COCO_LABELS,
);

const SIDED = ['eye', 'ear', 'shoulder', 'elbow', 'wrist', 'hip', 'knee', 'ankle'];

/** Left and right are the person's own. */
export const COCO_KEYPOINTS = [
  'nose',
  ...SIDED.flatMap((part) => [`left_${part}`, `right_${part}`]),
];
