// What the face detectors share.
export const FACE_LABELS = ['face'];

/** Left and right are the person's own, so the first eye is on the left of the image. */
export const FIVE_LANDMARKS = {
  count: 5,
  names: ['right_eye', 'left_eye', 'nose', 'right_mouth', 'left_mouth'],
};
