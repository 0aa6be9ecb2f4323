// The report, in Markdown. It is meant to be made public, so home folders, host names and logins are taken out.
const { homedir, hostname } = require('node:os');
const { stripVTControlCharacters } = require('node:util');
const { asText, headingOf, lineOf } = require('../../bench/cuda/markdown');
const { counted } = require('../../dist/base/words');

/** With this much for each step, the report stays within the 65,536 characters of an issue on GitHub. */
const MOST_DETAILS = 4000;
const REHEARSAL =
  "halfbox's kernels were emulated, on a part of their random cases. ONNX Runtime's CUDA provider " +
  "ran them on a fake GPU, and the networks' own layers ran on the CPU.";

/** @typedef {import('./run-steps').Result} Result */

/** @type {(text: string, root: string, privateFolders: string[]) => string} */
function anonymous(text, root, privateFolders) {
  /** @type {[folder: string, shown: string][]} */
  const folders = [
    [root, '.'],
    [homedir(), '~'],
    ...privateFolders.map((each) => /** @type {[string, string]} */ ([each, '…'])),
  ];
  return folders
    .filter(([folder]) => folder.length > 1)
    .sort(([a], [b]) => b.length - a.length)
    .reduce(
      (rest, [folder, shown]) => rest.replaceAll(`${folder}/`, `${shown}/`),
      stripVTControlCharacters(text),
    )
    .replaceAll(`hostname=${hostname()}`, 'hostname=…')
    .replace(/(?<=:\/\/)[^\s/]+@/g, '…@');
}

/** The start says what failed first, and the end how it finished. @type {(text: string) => string} */
function asCode(text) {
  const half = MOST_DETAILS / 2;
  const shown =
    text.length > MOST_DETAILS ? `${text.slice(0, half)}\n[…]\n${text.slice(-half)}` : text;
  const fence = '`'.repeat(
    Math.max(3, ...(shown.match(/`+/g) ?? []).map(({ length }) => length + 1)),
  );
  return `${fence}text\n${shown.trimEnd()}\n${fence}`;
}

/** @type {(results: Result[], emulate: boolean) => string} */
function headlineOf(results, emulate) {
  const count = (/** @type {Result['status']} */ wanted) =>
    results.filter(({ status }) => status === wanted).length;
  const incomplete = results.filter(
    ({ status, skipped = [] }) => status === 'passed' && skipped.length > 0,
  ).length;
  const parts = [
    `${counted(count('passed'), 'step')} passed${incomplete > 0 ? ` (${incomplete} with parts skipped)` : ''}`,
    `${count('failed')} failed`,
    .../** @type {const} */ (['interrupted', 'skipped', 'not run'])
      .filter(count)
      .map((status) => `${count(status)} ${status}`),
  ];
  return `${emulate ? 'A rehearsal, in which nothing ran on a GPU: ' : ''}${parts.join(', ')}.`;
}

/** @type {(report: { facts: Record<string, string>, results: Result[], emulate: boolean }, root: string, privateFolders: string[]) => string} */
function formatReport({ facts, results, emulate }, root, privateFolders) {
  const cleaned = (/** @type {string} */ given) => anonymous(given, root, privateFolders);
  const text = (/** @type {string} */ given) => asText(cleaned(given));
  const rows = results.map(({ name, title, status, summary = '', seconds }) =>
    lineOf([
      `${title} (\`${name}\`)`,
      status === 'failed' ? '**failed**' : status,
      seconds ?? '',
      text(summary),
    ]),
  );
  const skips = results.flatMap(({ name, skipped = [] }) =>
    skipped.map((what) => `- \`${name}\`: ${text(what)}`),
  );
  const sections = [
    '## halfbox on CUDA',
    `**${headlineOf(results, emulate)}**`,
    ...(emulate ? [REHEARSAL] : []),
    Object.entries(facts)
      .map(([name, value]) => `- ${name}: ${text(value)}`)
      .join('\n'),
    [headingOf(['Step', 'Result', 'Seconds', 'Remarks']), ...rows].join('\n'),
    ...results.flatMap(({ title, status, details }) =>
      details?.trim() ? [`### ${title}: ${status}`, asCode(cleaned(details))] : [],
    ),
    ...results.flatMap(({ title, figures }) => (figures ? [`### ${title}`, cleaned(figures)] : [])),
    ...(skips.length > 0 ? ['### Skipped', skips.join('\n')] : []),
  ];
  return `${sections.join('\n\n')}\n`;
}

module.exports = { formatReport, headlineOf };
