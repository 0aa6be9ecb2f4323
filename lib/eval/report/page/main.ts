// The script of the report's page. It runs in the reader's browser.
import type { Evaluation } from '../../types';
import type { ReportData } from '../data';
import { classes } from './classes';
import { confusion } from './confusion';
import { html, note } from './dom';
import { images } from './images';
import { summary } from './summary';
import { threshold } from './threshold';
import { whole } from './words';

const data = JSON.parse(document.getElementById('data')!.textContent) as ReportData;
const main = html('main');

function show(result: Evaluation): void {
  const [analysis, from] = [result.analysis!, result.scoreThreshold ?? 0];
  main.replaceChildren(
    note(`${whole(result.pictures)} images, with annotations from ${result.matched.annotations}`),
    summary(result, analysis),
    threshold(analysis, from),
    classes(analysis, from),
    confusion(analysis),
    images(analysis, new Map(data.photos)),
  );
}

function precisions(): HTMLElement {
  if (data.titles.length === 1) return note(data.titles[0]!);
  const options = data.titles.map((title) => html('option', {}, [title]));
  const select = html('select', { 'aria-label': 'Precision' }, options);
  select.onchange = () => show(data.results[select.selectedIndex]!);
  return select;
}

document.title = `Accuracy of ${data.model}`;
document.body.append(html('header', {}, [html('h1', {}, [document.title]), precisions()]), main);
show(data.results[0]!);
