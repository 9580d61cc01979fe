/** A topology as an SVG file that needs no script, style sheet or font besides itself. */
import { CAPTIONS, layOut, METRICS, type Box, type Edge, type Line } from './layout.js';
import type { Topology } from './read.js';

const INK = '#1f2933';
const FAINT = '#616e7c';
const TONES = { well: '#1a7f37', idle: '#9aa5b1', fault: '#cf222e' };
const FILLS = { external: '#0b6e75', network: '#2457a6', router: '#323f4b', tunnel: '#6f42c1' };
const LABEL_RISE = 18;

/** Names come from users. XML has no way to write most control characters, so they are replaced. */
const escaped = (text: string) =>
  text
    .replaceAll(/[\p{Cc}\p{Cs}\p{Bidi_Control}\ufffe\uffff]/gu, '\ufffd')
    .replaceAll(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

type Attributes = Record<string, string | number | undefined>;

function element(name: string, attributes: Attributes, ...children: string[]): string {
  const pairs = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : ` ${key}="${typeof value === 'number' ? Math.round(value * 10) / 10 : escaped(value)}"`,
  );
  return `<${name}${pairs.join('')}${children.length > 0 ? `>${children.join('')}</${name}>` : '/>'}`;
}

const text = (words: string, attributes: Attributes) =>
  words === '' ? '' : element('text', attributes, escaped(words));
/** A viewer shows this while the pointer rests on its parent. */
const tooltip = (id: string | undefined) => (id === undefined ? '' : element('title', {}, escaped(id)));

function drawLine({ cells, tone, id }: Line, y: number, tabs: readonly number[]): string {
  if (!tone) return text(cells.join(''), { x: METRICS.padding, y, fill: FAINT });
  const fill = (column: number) => (tone === 'fault' ? TONES.fault : column === 0 ? INK : FAINT);
  return element(
    'g',
    {},
    tooltip(id),
    element('circle', { cx: METRICS.padding + 4, cy: y - 4, r: 4, fill: TONES[tone] }),
    ...cells.map((cell, column) => text(cell, { x: tabs[column], y, fill: fill(column) })),
  );
}

function drawBox({ id, kind, title, lines, faulty, x, y, width, height, tabs }: Box): string {
  const { header, padding, line } = METRICS;
  return element(
    'g',
    { transform: `translate(${x} ${y})` },
    tooltip(id),
    element('rect', {
      width,
      height,
      rx: 6,
      fill: '#fff',
      stroke: faulty ? TONES.fault : FILLS[kind],
      'stroke-width': faulty ? 2 : 1,
    }),
    element('rect', { width, height: header, rx: 6, fill: FILLS[kind] }),
    lines.length > 0 ? element('rect', { y: header / 2, width, height: header / 2, fill: FILLS[kind] }) : '',
    text(title, { x: padding, y: 20, fill: '#fff', 'font-size': 13, 'font-weight': 'bold' }),
    text(CAPTIONS[kind], { x: width - padding, y: 20, fill: '#d9e2ec', 'font-size': 11, 'text-anchor': 'end' }),
    ...lines.map((each, index) => drawLine(each, header + (index + 1) * line, tabs)),
  );
}

/** Where an edge leaves its curve, to run straight into its card behind its label. */
const bendOf = ({ router, end }: Edge) => end.y + Math.sign(router.y - end.y) * LABEL_RISE;

function drawEdge(edge: Edge): string {
  const { router, end, tunnel } = edge;
  const bend = bendOf(edge) + Math.sign(router.y - end.y) * 8;
  const middle = (router.y + bend) / 2;
  return element('path', {
    d: `M${router.x} ${router.y}C${router.x} ${middle} ${end.x} ${middle} ${end.x} ${bend}V${end.y}`,
    fill: 'none',
    stroke: tunnel === 'fault' ? TONES.fault : tunnel ? FILLS.tunnel : TONES.idle,
    'stroke-width': 1.5,
    'stroke-dasharray': tunnel && '5 4',
  });
}

function drawLabel(edge: Edge): string {
  const [{ x }, y, width] = [edge.end, bendOf(edge), edge.label.length * METRICS.letter];
  const ground = element('rect', { x: x - width / 2, y: y - 8, width, height: 16, fill: '#fff' });
  return ground + text(edge.label, { x, y: y + 4, fill: FAINT, 'font-size': 11, 'text-anchor': 'middle' });
}

export function drawTopology(topology: Topology): string {
  const { boxes, edges, width, height } = layOut(topology);
  const title = `Project ${topology.project.label}`;
  const parts = [
    tooltip(title),
    element('rect', { width, height, fill: '#fff' }),
    text(title, { x: METRICS.margin, y: 36, fill: INK, 'font-size': 16, 'font-weight': 'bold' }),
    ...edges.map(drawEdge),
    ...edges.map(drawLabel),
    ...boxes.map(drawBox),
  ];
  const font = { 'font-family': 'DejaVu Sans Mono, Menlo, Consolas, monospace', 'font-size': 12 };
  const frame = { xmlns: 'http://www.w3.org/2000/svg', width, height, viewBox: `0 0 ${width} ${height}` };
  return element('svg', { ...frame, ...font }, `\n${parts.join('\n')}\n`);
}
