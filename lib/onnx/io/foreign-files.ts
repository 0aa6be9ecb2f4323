// Files that people mistake for an ONNX model.
import { type ErrorCode, HalfboxError } from '../../base/errors';

const EXPORT = 'Export the model to ONNX, and give the .onnx file.';
const UNPACK = 'Unpack it, and give the .onnx file inside.';

/* eslint-disable no-control-regex -- file signatures are binary */
const KINDS: [signature: RegExp, code: ErrorCode, what: string][] = [
  [/^$/, 'INVALID_MODEL', 'is empty. Export or download it again.'],
  [
    /^(\xef\xbb\xbf)?version https:\/\/git-lfs/,
    'INVALID_MODEL',
    'is a Git LFS pointer, not the model itself. Fetch it with "git lfs pull".',
  ],
  [
    /^(\xef\xbb\xbf)?\s*<(!doctype|!--|html|head|body|\?xml)/i,
    'INVALID_MODEL',
    'is an HTML page or other markup. Download it again, from the link to the raw file.',
  ],
  [
    /^PK\x03\x04[^]*(data\.pkl|\/version|\/data\/|\/code\/)|^\x80[\x02-\x05]/,
    'UNSUPPORTED_MODEL',
    `is a PyTorch checkpoint (.pt) or another pickle. ${EXPORT}`,
  ],
  [/^PK\x03\x04/, 'UNSUPPORTED_MODEL', `is a zip archive. ${UNPACK} A .pt file needs exporting.`],
  [/^\x1f\x8b/, 'UNSUPPORTED_MODEL', `is a gzip archive. ${UNPACK}`],
  [
    /^[^]{4}ORTM/,
    'UNSUPPORTED_MODEL',
    'is in the .ort format, which only InferenceSession loads, from bytes or a name that ends in .ort. Give the .onnx file that it was made from.',
  ],
  [/^[^]{4}TFL3/, 'UNSUPPORTED_MODEL', `is a TensorFlow Lite file. ${EXPORT}`],
  [/^[^]{4}\0{4}\{"/, 'UNSUPPORTED_MODEL', `is a safetensors file of weights. ${EXPORT}`],
  [
    /^(\xff\xd8\xff|\x89PNG|GIF8|RIFF)/,
    'INVALID_MODEL',
    'is an image. Give the .onnx file first, and then the images.',
  ],
  [/^(\xef\xbb\xbf)?\s*\{\s*"/, 'INVALID_MODEL', 'is a JSON file. Give the .onnx file.'],
];
/* eslint-enable no-control-regex */

const SIGNATURE_BYTES = 512;

export function refuseForeignFile(bytes: Uint8Array): void {
  const start = Buffer.from(bytes.subarray(0, SIGNATURE_BYTES)).toString('latin1');
  const kind = KINDS.find(([signature]) => signature.test(start));
  if (kind) throw new HalfboxError(kind[1], `The model file ${kind[2]}`);
}
