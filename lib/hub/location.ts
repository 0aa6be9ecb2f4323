// What "hf:owner/repo/file.onnx" names, and where it is kept.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { invalid } from '../base/invalid';
import { expandPath, hubHome } from './environment';

export interface HubModel {
  repo: string;
  revision: string;
  /** Inside the repository. */
  path: string;
  /** The copy of the repository's root. */
  folder: string;
}

export const isHubName = (model: unknown): model is string =>
  typeof model === 'string' && model.startsWith('hf:');

/** Whether a path stays inside its folder on every platform. */
export const staysInside = (path: string): boolean =>
  path.split('/').every((part) => /^[^\\:\0]+$/.test(part) && !/^\.+$/.test(part));

export function locateOnHub(name: string): HubModel {
  const [, repo, revision = 'main', path] =
    /^hf:([\w.-]+\/[\w.-]+)(?:@([\w.-]+))?\/(.+)$/.exec(name) ?? [];
  if (!repo || !path || !staysInside(`${repo}/${revision}/${path}`)) {
    throw invalid(
      'the model',
      'hf:owner/repo/file.onnx, or hf:owner/repo@revision/file.onnx',
      name,
    );
  }
  const under = (home: string): string => resolve(home, 'halfbox', repo, revision);
  const expanded = under(expandPath(hubHome()));
  // Earlier releases took "~" and "$NAME" literally, and what they stored there is still good.
  const folder = [expanded, under(hubHome())].find((each) => existsSync(join(each, path)));
  return { repo, revision, path, folder: folder ?? expanded };
}
