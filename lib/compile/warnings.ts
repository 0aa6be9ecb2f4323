// What had to be assumed about a model, or may spoil its results, each with the remedy.
import { judge } from '../families/input-evidence';
import { nameOfScaling } from '../families/plausible-scalings';
import { isVariant, type Recognised } from '../families/recognise';
import type { Preprocessing } from '../geometry/preprocessing';
import { attribute, isStandard } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import { type FamilyOption, givenInput, isSameScaling, type RecipeChoice } from './choose-recipe';

/** Writes out the option that sets some fields of the input. */
type Setting = (fields: string) => string;

const FITS: Partial<Record<Preprocessing['fit'], string>> = {
  centre: 'centred and padded',
  'top-left': 'put at the top left and padded',
  stretch: 'stretched',
};

/** Ultralytics' exporters write these, from YOLOv5 on, and have one recipe. */
const isFromUltralytics = ({ model: { metadata } }: Scope): boolean =>
  metadata.get('author') === 'Ultralytics' || (metadata.has('stride') && metadata.has('names'));

/** Where the evidence changed the scaling, or speaks against it. */
function aboutScaling(
  { source, evidence, isUsual }: RecipeChoice,
  fed: Preprocessing,
  setting: Setting,
): string | undefined {
  const { scaling, centres } = evidence;
  const [name, remedy] = [nameOfScaling(fed), `To choose, set ${setting('mean, std')}.`];
  if (source === 'weights') {
    const order = fed.order.toUpperCase();
    return `The first layer's weights rule out the family's usual pixel values, so the model gets ${order} with ${name}. ${remedy}`;
  }
  if (source === 'inverse')
    return `The graph rescales its input in an unusual way, which is undone by feeding it ${name}. ${remedy}`;
  const suitsGraph = !!scaling && isSameScaling(fed, scaling);
  if (scaling && !suitsGraph)
    return `The graph is made for ${nameOfScaling(scaling)}, but gets ${name}. ${remedy}`;
  if (!(suitsGraph && centres) && judge(evidence, fed) !== 'fits')
    return `The first layer's weights do not seem made for pixel values with ${name}. ${remedy}`;
  if (source === 'graph' && evidence.own && !centres && !isUsual)
    return `The model gets ${name}, which its graph does not bring to the family's usual pixel values. ${remedy}`;
  return undefined;
}

function aboutOrder(
  { evidence: { order } }: RecipeChoice,
  fed: Preprocessing,
  setting: Setting,
): string | undefined {
  if (!order || order === fed.order) return undefined;
  return `The graph's own constants are for ${order.toUpperCase()}, but it gets ${fed.order.toUpperCase()}. To change that, set ${setting(`order: '${order}'`)}.`;
}

function assumedColours(
  { source, evidence: { order, reverses, isGrey } }: RecipeChoice,
  fed: Preprocessing,
  option: FamilyOption,
  setting: Setting,
): string | undefined {
  const other = fed.order === 'rgb' ? 'bgr' : 'rgb';
  const assumed = [
    !(givenInput(option).order ?? order ?? (reverses || isGrey)) && {
      what: 'channel order',
      value: fed.order.toUpperCase(),
      fields: `order: '${other}'`,
    },
    source === 'family' && { what: 'mean and std', value: nameOfScaling(fed), fields: 'mean, std' },
  ].filter((each) => each !== false);
  if (assumed.length === 0) return undefined;
  const all = (key: 'what' | 'value' | 'fields', separator: string): string =>
    assumed.map((each) => each[key]).join(separator);
  return `The file does not show its ${all('what', ' or its ')}, so it gets ${all('value', ' with ')}. For others, set ${setting(all('fields', ', '))}.`;
}

function assumedFit(
  { fit }: Preprocessing,
  option: FamilyOption,
  setting: Setting,
): string | undefined {
  if (fit === 'own' || givenInput(option).fit) return undefined;
  const other = fit === 'stretch' ? "fit: 'centre', padding: 114" : "fit: 'stretch'";
  return `The file does not show how an image is fitted to it, so it is ${FITS[fit] ?? 'resized'} as the family's authors do. For another fit or padding, set ${setting(other)}.`;
}

/** Their channels differ widely in range, and this kind of quantisation gives them all one scale. */
function aboutDepthwiseLayers(scope: Scope): string | undefined {
  const layers = scope.findNodes(
    (node) => isStandard(node, 'ConvInteger') && (attribute(node, 'group', 'int') ?? 1) > 1,
  );
  if (layers.length === 0) return undefined;
  return 'Its depthwise layers are dynamically quantised, which leaves some models finding nothing. Compare it with the original, or quantise that with halfbox convert --precision int8.';
}

export function listWarnings(
  scope: Scope,
  { family, head, basis, statesInput }: Recognised,
  choice: RecipeChoice,
  fed: Preprocessing,
  option: FamilyOption,
): string[] {
  const isDescribed = typeof option === 'object' && !isVariant(option);
  const base = isDescribed ? '' : `extends: '${family.name}', `;
  const setting: Setting = (fields) => `family: { ${base}input: { ${fields} } }`;
  const isSettled = isDescribed || statesInput || family.hasOneRecipe || isFromUltralytics(scope);
  const onlyShapes =
    basis === 'shape' &&
    option === undefined &&
    `Only its shapes suggest ${family.name}, so the form and units of its boxes are assumed. Set family: '${family.name}' to confirm that, or describe the model.`;
  return [
    onlyShapes,
    ...(head.warnings ?? []),
    aboutDepthwiseLayers(scope),
    aboutScaling(choice, fed, setting),
    aboutOrder(choice, fed, setting),
    !isSettled && assumedColours(choice, fed, option, setting),
    !isSettled && assumedFit(fed, option, setting),
  ].filter((warning) => typeof warning === 'string');
}
