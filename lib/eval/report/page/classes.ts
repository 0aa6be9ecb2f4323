// The table of classes, and the curves of those that are ticked in it.
import type { Analysis, ClassAnalysis, Outcomes } from '../../types';
import { Chart, COLOURS, INK, type Line } from './chart';
import { html, name, searchBox, section } from './dom';
import { share, whole } from './words';

type Figure = (each: ClassAnalysis) => number | null;

const COLUMNS: [title: string, figure: Figure, digits?: number][] = [
  ['Objects', ({ objects }) => objects],
  ['mAP', ({ mAP }) => mAP, 3],
  ['mAP50', ({ mAP50 }) => mAP50, 3],
  ['Found', ({ found }) => found],
  ['Missed', ({ missed }) => missed],
  ['False', (each) => each.false],
  ['Own best threshold', ({ best }) => best?.scoreThreshold ?? null, 2],
  ['F1 there', ({ best }) => best?.f1 ?? null, 3],
];

function toRow(each: ClassAnalysis, tick: HTMLInputElement): HTMLElement {
  const cells = COLUMNS.map(([, figure, digits]) =>
    html('td', {}, [digits ? share(figure(each), digits) : whole(figure(each)!)]),
  );
  const head = html('th', { scope: 'row' }, [html('label', {}, [tick, name(each.label)])]);
  return html('tr', {}, [head, ...cells]);
}

function toTable(rows: Map<ClassAnalysis, HTMLElement>): HTMLElement {
  const body = html('tbody');
  const heads = COLUMNS.map(([title]) => html('th', {}, [html('button', {}, [title])]));
  function sortBy(column: number): void {
    const [head, [, figure]] = [heads[column]!, COLUMNS[column]!];
    const sign = head.ariaSort === 'descending' ? 1 : -1;
    for (const each of heads) each.ariaSort = null;
    head.ariaSort = sign > 0 ? 'ascending' : 'descending';
    // A class without the figure comes last either way.
    const keyOf = (each: ClassAnalysis): number => sign * (figure(each) ?? sign * 2 ** 32);
    for (const [, row] of [...rows].sort(([a], [b]) => keyOf(a) - keyOf(b))) body.append(row);
  }
  heads.forEach((head, column) => (head.onclick = () => sortBy(column)));
  sortBy(0);
  const head = html('thead', {}, [html('tr', {}, [html('th', {}, ['Class']), ...heads])]);
  return html('div', { class: 'scroll' }, [html('table', { class: 'list' }, [head, body])]);
}

export function classes(analysis: Analysis, from: number): HTMLElement {
  const byRecall = new Chart({ title: 'Precision against recall', across: 'Recall' });
  const mark = analysis.best.scoreThreshold;
  const byThreshold = new Chart({ title: 'F1', across: 'Score threshold', from, mark });
  const ticks = new Map(
    analysis.classes.map((each) => [each, html('input', { type: 'checkbox' })]),
  );
  /** With its colour. Once all colours are taken, the oldest gives way. */
  const shown = new Map<ClassAnalysis, string>();

  function toggle(each: ClassAnalysis): void {
    if (shown.delete(each)) return;
    if (shown.size === COLOURS.length) shown.delete([...shown.keys()][0]!);
    shown.set(
      each,
      COLOURS.find((colour) => ![...shown.values()].includes(colour))!,
    );
  }
  function update(): void {
    for (const [each, tick] of ticks) {
      tick.checked = shown.has(each);
      tick.style.accentColor = shown.get(each) ?? '';
    }
    const linesOf = (overall: string, pick: (each: Outcomes) => number[]): Line[] => [
      { label: overall, colour: INK, values: pick(analysis) },
      ...[...shown].map(([each, colour]) => ({ label: each.label, colour, values: pick(each) })),
    ];
    byRecall.show(linesOf('Mean of all classes', (each) => each.precisionByRecall));
    byThreshold.show(linesOf('All objects', (each) => each.f1ByThreshold));
  }

  for (const [each, tick] of ticks) {
    tick.disabled = each.objects === 0;
    tick.onchange = () => {
      toggle(each);
      update();
    };
  }
  const commonest = analysis.classes.toSorted((a, b) => b.objects - a.objects);
  commonest.filter(({ objects }, i) => objects > 0 && i < 4).forEach(toggle);
  update();

  const rows = new Map([...ticks].map(([each, tick]) => [each, toRow(each, tick)]));
  const search = searchBox(`Search ${whole(rows.size)} classes`, (matches) =>
    rows.forEach((row, { label }) => (row.hidden = !matches(label))),
  );
  return section(
    'Classes',
    "Tick a class to draw its curves. Click a column's title to sort by it.",
    [
      html('div', { class: 'pair' }, [byRecall.element, byThreshold.element]),
      search,
      toTable(rows),
    ],
  );
}
