import type Color from '@img/colour';
import type { Rgb } from './canvas';

/** Loaded on first use, as the main thread needs it only for colours that the caller names. */
function loadColor(): typeof Color {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return require('@img/colour') as typeof Color;
}

const toRgb = (colour: ReturnType<typeof Color>): Rgb => {
  const [red = 0, green = 0, blue = 0] = colour.rgb().round().array();
  return [red, green, blue];
};

/** Gives nothing unless the text is an opaque CSS colour. */
export function parseColour(text: string): Rgb | undefined {
  const parse = loadColor();
  try {
    const colour = parse(text);
    return colour.alpha() === 1 ? toRgb(colour) : undefined;
  } catch {
    return undefined;
  }
}

/** White text reads on every hue that is dark, and a bright one shows on any object. */
const LIGHTNESS = { dark: 29, bright: 55 };

/** Steps of the golden angle keep neighbouring classes far apart in hue. */
export const colourOfClass = (classId: number, shade: keyof typeof LIGHTNESS): Rgb =>
  toRgb(loadColor().hsl(Math.round(classId * 137.5) % 360, 85, LIGHTNESS[shade]));
