// Checks a user's description of a family, and copies it as plain data for the worker.
import { definedOnly } from '../base/defined';
import type { FamilyDescription } from '../base/types';
import {
  checkBoolean,
  checkChoice,
  checkNumber,
  checkObject,
  checkSize,
  checkString,
  checkTriple,
  invalid,
} from '../base/validate';
import { checkSelection } from '../serve/selection';

type Check = (name: string, value: unknown) => unknown;

const oneOf =
  (...choices: string[]): Check =>
  (name, value) =>
    checkChoice(name, value, choices);

/** A misspelt field would otherwise give wrong boxes and no error. */
const fields =
  (checks: Record<string, Check>, ...required: string[]): Check =>
  (name, value) => {
    checkObject(name, value);
    const given = definedOnly(value as Record<string, unknown>);
    const keys = [...new Set([...required, ...Object.keys(given)])];
    return Object.fromEntries(
      keys.map((key) => {
        const check = checks[checkChoice(`a field of ${name}`, key, Object.keys(checks))]!;
        return [key, check(`${name}.${key}`, given[key])];
      }),
    );
  };

const checkStrides: Check = (name, value) => {
  if (!Array.isArray(value) || value.length === 0) throw invalid(name, 'a list of numbers', value);
  return Array.from(value, (stride) => checkNumber(`each of ${name}`, stride, 1, 4096));
};

const checkDeviations: Check = (name, value) => {
  if (checkTriple(name, value).includes(0))
    throw invalid(name, 'three numbers other than 0', value);
  return checkTriple(name, value);
};

const SELECTION = [
  'scoreThreshold',
  'iouThreshold',
  'maxDetections',
  'classAgnostic',
  'multiLabel',
];
const checkDefaults = fields(
  Object.fromEntries(SELECTION.map((key) => [key, (_, value) => value])),
);

const checkFields = fields(
  {
    name: checkString,
    input: fields({
      fit: oneOf('centre', 'top-left', 'stretch'),
      order: oneOf('rgb', 'bgr'),
      mean: checkTriple,
      std: checkDeviations,
      padding: (name, value) => checkNumber(name, value, 0, 255),
      antialias: checkBoolean,
      size: checkSize,
    }),
    head: fields(
      {
        layout: oneOf('rows', 'columns', 'boxes'),
        boxFormat: oneOf('centres', 'corners', 'cells'),
        strides: checkStrides,
        normalised: checkBoolean,
        objectness: checkBoolean,
        output: checkString,
        scores: checkString,
        activation: oneOf('sigmoid', 'softmax'),
        background: oneOf('first', 'last'),
      },
      'layout',
    ),
    defaults: (name, value) => checkSelection(checkDefaults(name, value) as object),
  },
  'head',
);

export function checkFamilyDescription(value: unknown): FamilyDescription {
  const description = checkFields('family', value) as FamilyDescription;
  const { layout, boxFormat, strides, scores, activation, background, objectness } =
    description.head;
  if (boxFormat === 'cells') checkStrides('family.head.strides', strides);
  if (layout === 'boxes' && (scores ?? activation ?? background ?? objectness)) {
    throw invalid(
      'family.head',
      "without fields about class scores, for layout 'boxes'",
      description.head,
    );
  }
  return description;
}
