import uPlot from 'uplot';
import { html } from './dom';
import { share } from './words';

export const INK = '#1c2430';
/** Okabe and Ito's, which stay apart for readers who are colour-blind. */
export const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9'];
const HEIGHT = 300;

export interface Line {
  label: string;
  colour: string;
  /** At 0, 0.01 and so on. */
  values: (number | null)[];
}

export interface ChartOptions {
  title: string;
  across: string;
  /** The values before this were not measured. */
  from?: number;
  /** Where an upright line marks the best threshold. */
  mark?: number;
}

function drawMark(plot: uPlot, value: number): void {
  const { ctx, bbox } = plot;
  const x = plot.valToPos(value, 'x', true);
  ctx.save();
  Object.assign(ctx, { strokeStyle: INK, lineWidth: uPlot.pxRatio });
  ctx.setLineDash([4 * uPlot.pxRatio, 4 * uPlot.pxRatio]);
  ctx.beginPath();
  ctx.moveTo(x, bbox.top);
  ctx.lineTo(x, bbox.top + bbox.height);
  ctx.stroke();
  ctx.restore();
}

/** Lines of shares against a share. It follows the width of its place. */
export class Chart {
  readonly element: HTMLElement;
  readonly #holder = html('div');
  #plot: uPlot | undefined;

  constructor(private readonly options: ChartOptions) {
    this.element = html('figure', {}, [html('h3', {}, [options.title]), this.#holder]);
    new ResizeObserver(() => this.#plot?.setSize(this.#size())).observe(this.#holder);
  }

  #size(): { width: number; height: number } {
    return { width: this.#holder.clientWidth || HEIGHT, height: HEIGHT };
  }

  show(lines: readonly Line[]): void {
    const { across, from = 0, mark } = this.options;
    const steps = Array.from({ length: 101 }, (_, i) => i / 100);
    const columns = lines.map(({ values }) =>
      steps.map((step, i) => (step > from - 0.01 ? (values[i] ?? null) : null)),
    );
    const axis = {
      stroke: '#5b6675',
      grid: { stroke: '#e8ebef', width: 1 },
      ticks: { show: false },
    };
    const valueTo = (digits: number) => (_: uPlot, value: number | null) =>
      value === null ? '' : share(value, digits);
    this.#plot?.destroy();
    this.#plot = new uPlot(
      {
        ...this.#size(),
        scales: { x: { time: false, range: [0, 1] }, y: { range: [0, 1.02] } },
        axes: [
          { ...axis, label: across, labelFont: '12px system-ui', size: 28, labelSize: 18 },
          { ...axis, size: 36 },
        ],
        legend: { markers: { width: 0, fill: (_, i) => lines[i - 1]?.colour ?? '' } },
        cursor: { y: false, drag: { x: false, y: false } },
        series: [
          { label: 'At', value: valueTo(2) },
          ...lines.map(({ label, colour }) => ({
            label,
            stroke: colour,
            width: colour === INK ? 3 : 1.5,
            points: { show: false },
            value: valueTo(3),
          })),
        ],
        hooks: { draw: mark === undefined ? [] : [(plot) => drawMark(plot, mark)] },
      },
      [steps, ...columns],
      this.#holder,
    );
  }
}
