// The steps that the loader's worker takes, in order. Calibration comes after the second.
export { toFloatModel } from './float-model';
export { toProbe } from './probe';
export { quantiseModel } from './quantise';
export { compareReading } from './same-reading';
