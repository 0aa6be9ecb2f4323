// What newer releases of the rfdetr package write into a model's metadata.
import * as v from 'valibot';
import { inputSide, integer, triple } from '../base/schemas';
import { isUsableNormalisation } from '../geometry/preprocessing';
import type { Head } from '../tasks/head';
import { MAX_CLASSES } from './limits';

const SETTINGS = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    input_shape: v.tuple([v.number(), v.number(), inputSide, inputSide]),
    means: triple,
    stds: triple,
    resize_antialias: v.optional(v.boolean(), false),
    class_id_to_name: v.record(v.string(), v.string()),
    num_classes: integer(0, MAX_CLASSES - 1),
    num_select: integer(0),
  }),
);

/** Metadata of any other form is ignored. `logits` is their number for each query, if declared. */
export function readExportSettings(
  metadata: ReadonlyMap<string, string>,
  logits: number | undefined,
): Pick<Head, 'classes' | 'labels' | 'input' | 'defaults'> | undefined {
  const parsed = v.safeParse(SETTINGS, metadata.get('rfdetr_inference'));
  if (!parsed.success) return undefined;
  const { input_shape, means, stds, resize_antialias, class_id_to_name, num_classes, num_select } =
    parsed.output;
  const [mean = [], std = []] = [means, stds].map((values) => values.map((each) => each * 255));
  if (!isUsableNormalisation(mean, std)) return undefined;
  // The head has one logit more than the model has classes.
  const classes = logits ?? num_classes + 1;
  const [, , height, width] = input_shape;
  return {
    classes,
    labels: Array.from(
      { length: Math.min(classes, MAX_CLASSES) },
      (_, id) => class_id_to_name[id] ?? 'N/A',
    ),
    input: { mean, std, antialias: resize_antialias, size: { width, height } },
    defaults: { maxDetections: num_select },
  };
}
