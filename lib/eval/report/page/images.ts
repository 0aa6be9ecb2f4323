// The marks are drawn over each photo as SVG, so they stay sharp and can be hidden.
import type { Analysis, Mark, WorstImage } from '../../types';
import { html, name, section, svg } from './dom';
import { CAUSE_WORDS, share, whole } from './words';

/** More captions than this would bury the photo, until it is enlarged. */
const MOST_CAPTIONS = 8;

function toShape(
  { box, corners, label }: Mark,
  kind: string,
  detail: string,
  image: WorstImage,
): SVGElement {
  const { x1, y1, x2, y2 } = box;
  const points = (corners ?? [x1, y1, x2, y1, x2, y2, x1, y2]).join(' ');
  const [isRight, isTop] = [x1 > 0.8 * image.width, y1 < 0.05 * image.height];
  // A missed object often has a false detection in the same place.
  const isBelow = kind === 'missed' ? y2 < 0.95 * image.height : isTop;
  const place = { x: isRight ? x2 : x1, y: isBelow ? y2 : y1, dy: isBelow ? '1em' : '-0.3em' };
  return svg('g', { class: kind }, [
    svg('title', {}, [`${label}: ${detail}`]),
    svg('polygon', { class: 'halo', points }),
    svg('polygon', { points }),
    svg('text', { ...place, 'text-anchor': isRight ? 'end' : 'start' }, [label.slice(0, 30)]),
  ]);
}

/** Such as "Missed: 12 person, 3 tie". */
function tally(title: string, marks: readonly Mark[]): HTMLElement {
  const counts = new Map<string, number>();
  for (const { label } of marks) counts.set(label, (counts.get(label) ?? 0) + 1);
  const parts = [...counts]
    .sort((a, b) => b[1] - a[1])
    .map(([label, count]) => `${count} ${label}`);
  return name(`${title}: ${parts.join(', ') || 'none'}`);
}

const areaOf = ({ box }: Mark): number => (box.x2 - box.x1) * (box.y2 - box.y1);

function toFigure(image: WorstImage, url: string | null | undefined): HTMLElement {
  const { file, width, height, found, missed } = image;
  const marks = [
    ...found.map((mark) => ({
      mark,
      kind: 'found',
      detail: `found, score ${share(mark.score, 2)}`,
    })),
    ...missed.map((mark) => ({ mark, kind: 'missed', detail: 'missed' })),
    ...image.false.map((mark) => {
      const detail = `${CAUSE_WORDS[mark.cause].title.toLowerCase()}, score ${share(mark.score, 2)}`;
      return { mark, kind: 'false', detail };
    }),
  ];
  // Small ones lie on top, so that each can be pointed at.
  marks.sort((a, b) => areaOf(b.mark) - areaOf(a.mark));
  const picture = svg('svg', { viewBox: `0 0 ${width} ${height}`, role: 'img' }, [
    url
      ? svg('image', { href: url, width, height, preserveAspectRatio: 'none' })
      : svg('rect', { width, height, fill: '#5b6675' }),
    ...marks.map(({ mark, kind, detail }) => toShape(mark, kind, detail, image)),
  ]);
  const button = html('button', { 'aria-label': `Enlarge ${file}` }, [picture]);
  // Captions keep their size on the screen, however large the photo is shown.
  new ResizeObserver(() => {
    const scale = Math.min(button.clientWidth / width, button.clientHeight / height);
    picture.style.fontSize = `${12 / scale}px`;
  }).observe(button);

  const counts = `${whole(missed.length)} missed, ${whole(image.false.length)} false, ${whole(found.length)} found`;
  const title = name(file.split(/[\\/]/).at(-1)!);
  title.title = file;
  const details = [
    url ? counts : `${counts}. The image could not be read again.`,
    tally('Missed', missed),
    tally('False', image.false),
  ];
  const caption = [title, html('p', { class: 'note' }, details)];
  const isCrowded = missed.length + image.false.length > MOST_CAPTIONS;
  const figure = html('figure', { class: isCrowded ? 'crowded' : '' }, [
    button,
    html('figcaption', {}, caption),
  ]);
  button.onclick = () => {
    figure.classList.toggle('large');
    figure.scrollIntoView({ block: 'nearest' });
  };
  return figure;
}

export function images({ worstImages }: Analysis, photos: Map<string, string | null>): HTMLElement {
  if (worstImages.length === 0) return section('Worst images', 'No image has a mistake.', []);
  const figures = worstImages.map((image) => toFigure(image, photos.get(image.file)));
  const gallery = html('div', { class: 'gallery' }, figures);
  const kinds = { missed: 'Missed objects', false: 'False detections', found: 'Found' };
  const keys = Object.entries(kinds).map(([kind, title]) => {
    const tick = html('input', { type: 'checkbox', checked: '' });
    tick.onchange = () => gallery.classList.toggle(`without-${kind}`, !tick.checked);
    return html('label', { class: kind }, [tick, html('i'), title]);
  });
  const lead =
    'These have the most mistakes, and often show faults in the labels too. Click one to enlarge it, and point at a box for its score and cause.';
  return section('Worst images', lead, [html('div', { class: 'keys' }, keys), gallery]);
}
