// Reads `executionProviders` by onnxruntime-node's rules.
import { HalfboxError } from '../../base/errors';
import { describe } from '../../base/invalid';
import { oneOf } from '../../base/schemas';
import { isBuiltIn, whyAbsent } from './built-in';
import { cpu } from './cpu';
import { cuda } from './cuda';
import type { Provider } from './provider';
import { PROVIDERS } from './table';

/**
 * Gives each provider with its entry, in the order in which they claim nodes. The CPU is last
 * wherever it stands. One that this build lacks is dropped with a warning, unless none is left.
 */
export function listedProviders(entries: readonly unknown[]): [Provider, object][] {
  const kept = new Map<Provider, object>();
  const dropped = new Map<unknown, string>();
  for (const given of entries) {
    const entry = ((typeof given === 'object' && given) || { name: given }) as { name?: unknown };
    const provider = PROVIDERS.find(({ name }) => name === entry.name);
    if (provider && isBuiltIn(provider)) kept.set(provider, entry);
    else if (provider) dropped.set(entry.name, whyAbsent(provider));
    else dropped.set(entry.name, `onnxruntime-node has no provider ${describe(entry.name)}.`);
  }
  if (kept.size === 0 && dropped.size > 0) {
    const remedy = `Add ${oneOf(PROVIDERS.filter(isBuiltIn).map(({ name }) => name))}.`;
    // Programs look for onnxruntime-node's words.
    const message = [
      'executionProviders: no available backend found.',
      ...dropped.values(),
      remedy,
    ];
    const code = dropped.has(cuda.name) ? 'CUDA_UNAVAILABLE' : 'UNSUPPORTED_OPTION';
    throw new HalfboxError(code, message.join(' '));
  }
  for (const reason of dropped.values())
    process.emitWarning(`${reason} The session goes without it.`, {
      code: 'HALFBOX_PROVIDER_DROPPED',
    });
  return [...kept].sort(([a], [b]) => Number(a === cpu) - Number(b === cpu));
}
