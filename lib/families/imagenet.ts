/** The colour statistics of ImageNet, which most backbones are trained with, in 8-bit pixel values. */
export const IMAGENET = {
  mean: [0.485, 0.456, 0.406].map((value) => value * 255),
  std: [0.229, 0.224, 0.225].map((value) => value * 255),
};
