// A matrix of a thousand classes cannot be read, so it shows the few that matter and sums the rest.
import type { Analysis, Confusion } from '../../types';
import { html, name, note, searchBox, section } from './dom';
import { whole } from './words';

const MOST_CLASSES = 20;
const MOST_PAIRS = 15;

/** A class's index, all classes that are not shown, or no class. */
type Line = number | 'others' | null;

const isMixUp = ({ actual, detected }: Confusion): boolean =>
  actual !== null && detected !== null && actual !== detected;

/** Those in the largest mix-ups that involve a wanted class, and then the wanted ones with most objects. */
function chooseClasses({ classes, confusion }: Analysis, wanted: ReadonlySet<Line>): number[] {
  const mixed = confusion
    .filter((cell) => isMixUp(cell) && (wanted.has(cell.actual) || wanted.has(cell.detected)))
    .flatMap(({ actual, detected }) => [actual!, detected!]);
  const byObjects = (a: number, b: number): number => classes[b]!.objects - classes[a]!.objects;
  const commonest = [...classes.keys()].filter((i) => wanted.has(i)).sort(byObjects);
  return [...new Set([...mixed, ...commonest])].slice(0, MOST_CLASSES).sort(byObjects);
}

function toMatrix({ classes, confusion }: Analysis, shown: number[]): HTMLElement {
  const lines: Line[] = [
    ...shown,
    ...(shown.length < classes.length ? ['others' as const] : []),
    null,
  ];
  const placeOf = (index: number | null): number =>
    lines.indexOf(lines.includes(index) ? index : 'others');
  const counts = lines.map(() => lines.map(() => 0));
  for (const { actual, detected, count } of confusion)
    counts[placeOf(actual)]![placeOf(detected)]! += count;
  const labelOf = (line: Line): string =>
    line === null ? 'nothing' : line === 'others' ? 'other classes' : classes[line]!.label;
  const headOf = (line: Line, scope: string): HTMLElement =>
    html('th', { scope, class: typeof line === 'number' ? '' : 'rest' }, [name(labelOf(line))]);

  const rows = lines.map((actual, y) => {
    const total = counts[y]!.reduce((sum, count) => sum + count);
    const cells = lines.map((detected, x) => {
      const count = counts[y]![x]!;
      if (count === 0) return html('td');
      // Among the other classes, right and wrong are summed.
      const onDiagonal = actual === 'others' ? 'mixed' : 'found';
      const kind = x === y ? onDiagonal : detected === null ? 'missed' : 'false';
      const title = `${labelOf(actual)} detected as ${labelOf(detected)}: ${whole(count)} of ${whole(total)}`;
      const cell = html('td', { class: kind, title }, [whole(count)]);
      cell.style.setProperty('--strength', `${12 + (58 * count) / total}%`);
      return cell;
    });
    return html('tr', {}, [headOf(actual, 'row'), ...cells]);
  });
  const corner = html('td', { class: 'corner' }, ['Labelled ↓ Detected →']);
  const head = html('tr', {}, [corner, ...lines.map((line) => headOf(line, 'col'))]);
  return html('table', { class: 'matrix' }, [head, ...rows]);
}

function toPairs({ classes, confusion }: Analysis, wanted: ReadonlySet<Line>): HTMLElement {
  const rows = confusion
    .filter((cell) => isMixUp(cell) && (wanted.has(cell.actual) || wanted.has(cell.detected)))
    .slice(0, MOST_PAIRS)
    .map(({ actual, detected, count }) =>
      html('tr', {}, [
        ...[actual!, detected!].map((i) => html('th', {}, [name(classes[i]!.label)])),
        html('td', {}, [whole(count)]),
      ]),
    );
  if (rows.length === 0) return note('No class is taken for another.');
  const titles = ['Labelled', 'Detected as', 'Times'].map((title) => html('th', {}, [title]));
  const head = html('thead', {}, [html('tr', {}, titles)]);
  return html('table', { class: 'list pairs' }, [head, html('tbody', {}, rows)]);
}

export function confusion(analysis: Analysis): HTMLElement {
  const holder = html('div', { class: 'confusion' });
  function show(matches: (label: string) => boolean): void {
    const wanted = new Set(analysis.classes.flatMap(({ label }, i) => (matches(label) ? i : [])));
    holder.replaceChildren(
      html('div', { class: 'wide' }, [toMatrix(analysis, chooseClasses(analysis, wanted))]),
      html('div', {}, [html('h3', {}, ['Commonest mix-ups']), toPairs(analysis, wanted)]),
    );
  }
  show(() => true);
  const lead = 'Each row shows what became of the objects of one class, shaded by their share.';
  if (analysis.classes.length <= MOST_CLASSES) return section('Confusion matrix', lead, [holder]);
  const choice = `It has the ${MOST_CLASSES} classes that are mixed up most. Search for any other.`;
  return section('Confusion matrix', `${lead} ${choice}`, [
    searchBox('Search for a class', show),
    holder,
  ]);
}
