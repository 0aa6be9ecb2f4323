import type { Analysis, Evaluation, MeasureName } from '../../types';
import { html } from './dom';
import { MEASURE_WORDS, share, whole } from './words';

const card = (title: string, figure: string, detail: string): HTMLElement =>
  html('div', { class: 'card' }, [
    html('span', {}, [title]),
    html('strong', {}, [figure]),
    html('span', {}, [detail]),
  ]);

export function summary(result: Evaluation, analysis: Analysis): HTMLElement {
  const { best, found, objects } = analysis;
  const measures = new Set<MeasureName>([analysis.measure, 'boxes']);
  const accuracies = [...measures].map((measure) => {
    const { mAP, mAP50, mAP75 } = measure === 'boxes' ? result : result[measure]!;
    const detail = `mAP50 ${share(mAP50)}, mAP75 ${share(mAP75)}`;
    return card(`${MEASURE_WORDS[measure].noun} mAP`, share(mAP), detail);
  });
  const notes = [
    ...result.warnings,
    ...result.failed.slice(0, 3).map(({ error }) => error.message),
  ];
  if (result.failed.length > 3) notes.push(`In all, ${whole(result.failed.length)} images failed.`);
  return html('div', {}, [
    html('div', { class: 'cards' }, [
      ...accuracies,
      card('Best score threshold', share(best.scoreThreshold, 2), `F1 ${share(best.f1)}`),
      card('Precision there', share(best.precision), `${whole(analysis.false)} false detections`),
      card(
        'Recall there',
        share(best.recall),
        `${whole(found)} of ${whole(objects)} objects found`,
      ),
    ]),
    html(
      'ul',
      { class: 'warnings' },
      notes.map((text) => html('li', {}, [text])),
    ),
  ]);
}
