// What a careful user writes without halfbox: sharp decodes and resizes in one step, a table turns
// pixel values into floats in a reused buffer, and onnxruntime-node runs the file as it is.
import type { InferenceSession, Tensor } from 'onnxruntime-common';
import { toHalves } from '../../base/half';
import type { Size } from '../../base/types';
import type { DetectorPlan } from '../../compile/plan';
import { applyMapping, UNCHANGED } from '../../geometry/mapping';
import { place, type Placement } from '../../geometry/placement';
import { loadSharp } from '../../image/load-sharp';
import type { Pixels } from '../../image/pixels';
import { baselineBoxes, type Candidate } from './baseline-boxes';
import { inFormOf } from './baseline-input';

type Port = InferenceSession.TensorValueMetadata;
type Planes = Float32Array | Uint16Array;
type Resized = [rgb: Uint8Array, placed: Placement];

export interface Outcome {
  /** Milliseconds, by stage. */
  timings: Record<string, number>;
  /** In pixels of the image. Absent where the pipeline stops after inference. */
  boxes: Candidate[] | undefined;
}

/** A plain object, since onnxruntime-node cannot read the Float16Array that Tensor would make. */
const feedOf = (type: Tensor.Type, data: Tensor.DataType, dims: number[]): Tensor =>
  ({ type, data, dims, location: 'cpu' }) as unknown as Tensor;

function convertRow(
  rgb: Uint8Array,
  from: number,
  table: Planes,
  planes: Planes,
  to: number,
  count: number,
): void {
  for (const end = to + count; to < end; to++, from += 3) planes[to] = table[rgb[from]!]!;
}

/** One image's part of an output that has a batch axis. */
function itemOf({ type, data, dims, size }: Tensor, item: number): Tensor {
  const [batch = 1, ...rest] = dims;
  const each = size / batch;
  const part = (data as Float32Array).subarray(item * each, (item + 1) * each);
  return { type, data: part, dims: [1, ...rest], size: each } as unknown as Tensor;
}

export class BaselinePipeline {
  readonly #imageInput: Port;
  readonly #tables: Planes[];
  #planes: Planes = new Float32Array();

  constructor(
    readonly session: InferenceSession,
    readonly plan: DetectorPlan,
  ) {
    const ports = session.inputMetadata as Port[];
    this.#imageInput = ports.find(({ shape }) => shape.length === 4) ?? ports[0]!;
    const { mean, std } = plan.geometry.preprocessing;
    this.#tables = mean.map((centre, plane) => {
      const values = new Float32Array(256).map(
        (_, pixelValue) => (pixelValue - centre) / std[plane]!,
      );
      return this.#imageInput.type === 'float16' ? toHalves(values) : values;
    });
  }

  async #resize(image: Uint8Array | Pixels): Promise<Resized> {
    const sharp = loadSharp();
    const geometry = { ...this.plan.geometry, graphMapping: UNCHANGED };
    const source =
      'data' in image
        ? sharp(image.data, { raw: image })
        : sharp(image, { autoOrient: true, ignoreIcc: true });
    const size = 'data' in image ? image : (await source.metadata()).autoOrient;
    const placed = place(size, geometry);
    const resizes = placed.width !== size.width || placed.height !== size.height;
    if ('data' in image && image.channels === 3 && !resizes) return [image.data, placed];
    if (resizes) source.resize(placed.width, placed.height, { fit: 'fill', kernel: 'linear' });
    return [await source.removeAlpha().toColourspace('srgb').raw().toBuffer(), placed];
  }

  #writePlanes([rgb, { networkInput, top, left, width, height }]: Resized, planes: Planes): void {
    const area = networkInput.width * networkInput.height;
    const { order, padding } = this.plan.geometry.preprocessing;
    if (width * height < area)
      this.#tables.forEach((table, i) =>
        planes.fill(padding === 'mean' ? 0 : table[padding]!, i * area, (i + 1) * area),
      );
    for (let y = 0; y < height; y++) {
      const start = (top + y) * networkInput.width + left;
      this.#tables.forEach((table, plane) => {
        const channel = order === 'rgb' ? plane : 2 - plane;
        convertRow(rgb, 3 * y * width + channel, table, planes, plane * area + start, width);
      });
    }
  }

  /** The first image also fills what is left of a fixed batch. */
  #toPlanes(images: Resized[], { width, height }: Size, batch: number): Planes {
    const each = 3 * width * height;
    if (this.#planes.length !== each * batch)
      this.#planes = new (this.#tables[0] instanceof Uint16Array ? Uint16Array : Float32Array)(
        each * batch,
      );
    images.forEach((image, item) => this.#writePlanes(image, this.#planes.subarray(item * each)));
    for (let copy = images.length; copy < batch; copy++)
      this.#planes.copyWithin(copy * each, 0, each);
    return this.#planes;
  }

  #toFeeds(images: Resized[]): Record<string, Tensor> {
    const { type, shape } = this.#imageInput;
    const batch = shape.length === 4 ? [Math.max(Number(shape[0]) || 1, images.length)] : [];
    const { networkInput } = images[0]![1];
    const { height, width } = networkInput;
    const planes = this.#toPlanes(images, networkInput, batch[0] ?? 1);
    const { order } = this.plan.geometry.preprocessing;
    const { data, dims } = inFormOf(this.#imageInput, planes, networkInput, order, images.length);
    const tensor = feedOf(type, data, [...batch, ...dims]);
    const feed = (port: Port): Tensor => {
      if (port.type === type && port.shape.length === shape.length) return tensor;
      const open = port.shape.length === 3 ? [1, height, width] : [];
      const dims = port.shape.map((length, axis) =>
        Number(length) > 0 ? Number(length) : (open[axis] ?? 1),
      );
      const ones = new Float32Array(dims.reduce((a, b) => a * b, 1)).fill(1);
      if (port.type === 'int64')
        return feedOf(port.type, new BigInt64Array(ones.length).fill(1n), dims);
      return feedOf(port.type, port.type === 'float16' ? toHalves(ones) : ones, dims);
    };
    return Object.fromEntries(
      (this.session.inputMetadata as Port[]).map((port) => [port.name, feed(port)]),
    );
  }

  /** Takes an encoded file's bytes, or pixels. */
  async detect(image: Uint8Array | Pixels): Promise<Outcome> {
    return (await this.detectBatch([image]))[0]!;
  }

  /** The images must have one size of network input. Each gets the timings of the whole batch. */
  async detectBatch(images: (Uint8Array | Pixels)[]): Promise<Outcome[]> {
    const start = performance.now();
    const resized = await Promise.all(images.map((image) => this.#resize(image)));
    const decoded = performance.now();
    const feeds = this.#toFeeds(resized);
    const fed = performance.now();
    const results = await this.session.run(feeds);
    const inferred = performance.now();
    const outputs = this.session.outputNames.map((name) => results[name]!);
    const found = resized.map(([, { mapping }], item) => {
      const own = images.length === 1 ? outputs : outputs.map((output) => itemOf(output, item));
      return baselineBoxes(own, this.plan)?.map((each) => ({
        ...each,
        box: applyMapping(each.box, mapping),
      }));
    });
    const end = performance.now();
    const other = fed - decoded + end - inferred;
    const timings = {
      decode: decoded - start,
      inference: inferred - fed,
      other,
      total: end - start,
    };
    return found.map((boxes) => ({ boxes, timings }));
  }
}
