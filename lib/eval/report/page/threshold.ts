import type { Analysis, FalseCause } from '../../types';
import { Chart, COLOURS, INK } from './chart';
import { html, note, section } from './dom';
import { CAUSE_WORDS, MEASURE_WORDS, share, whole } from './words';

function mistakes({ missed, falseByCause }: Analysis): HTMLElement {
  const rows = [
    { title: 'Missed', meaning: 'No detection of its class fits the object.', count: missed },
    ...Object.entries(falseByCause).map(([cause, count]) => ({
      ...CAUSE_WORDS[cause as FalseCause],
      count,
    })),
  ];
  const most = Math.max(1, ...rows.map(({ count }) => count));
  const bars = rows.map(({ title, meaning, count }, i) => {
    const bar = html('div', { class: `bar ${i === 0 ? 'missed' : 'false'}` });
    bar.style.width = `${(100 * count) / most}%`;
    const head = [html('b', {}, [title]), note(meaning), html('b', {}, [whole(count)])];
    return html('div', { class: 'mistake' }, [html('div', {}, head), bar]);
  });
  return html('figure', {}, [html('h3', {}, ['Mistakes at that threshold']), ...bars]);
}

/** `from` is the threshold of the run, below which nothing is known. */
export function threshold(analysis: Analysis, from: number): HTMLElement {
  const mark = analysis.best.scoreThreshold;
  const title = 'Precision, recall and F1 over all objects';
  const chart = new Chart({ title, across: 'Score threshold', from, mark });
  chart.show([
    { label: 'F1', colour: INK, values: analysis.f1ByThreshold },
    { label: 'Precision', colour: COLOURS[0]!, values: analysis.precisionByThreshold },
    { label: 'Recall', colour: COLOURS[1]!, values: analysis.recallByThreshold },
  ]);
  const verdict =
    analysis.best.f1 > 0
      ? `F1 is best with --score-threshold ${share(mark, 2)}, and all counts on this page are for that threshold.`
      : `No threshold finds anything, so all counts on this page are for the usual ${share(mark, 2)}.`;
  const lead = `A detection is right if it has the object's class and ${MEASURE_WORDS[analysis.measure].overlap} of 0.5 or more. ${verdict}`;
  const caveat = from >= 0.01 ? ` Scores up to ${from} were not looked at.` : '';
  return section('Score threshold', lead + caveat, [
    html('div', { class: 'pair' }, [chart.element, mistakes(analysis)]),
  ]);
}
