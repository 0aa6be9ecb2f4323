// Refuses a model that was converted by a newer halfbox.
import { HalfboxError } from '../../base/errors';
import { DOMAIN, type Model, OPSET } from '../../onnx/ir';

export function checkOpset(model: Model): void {
  const version = model.opsets.get(DOMAIN) ?? OPSET;
  if (version <= OPSET) return;
  throw new HalfboxError(
    'UNSUPPORTED_MODEL',
    `The model uses version ${version} of the halfbox operators, and this halfbox has version ` +
      `${OPSET}. Upgrade halfbox.`,
  );
}
