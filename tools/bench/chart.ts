// Draws how many times faster each workload is, as bars.
import type { Speedup } from './comparison.js';
import { digits } from './report.js';

const [LABELS, BARS, VALUES, ROW] = [250, 400, 60, 26];

const text = (x: number, y: number, anchor: string, content: string) =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${content.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</text>`;

export function chart(speedups: readonly Speedup[]): string {
  const longest = Math.max(...speedups.map(({ ratio }) => ratio));
  const [width, height] = [LABELS + BARS + VALUES, (speedups.length + 2) * ROW];
  const bars = speedups.flatMap(({ title, ratio }, index) => {
    const [top, length] = [(index + 1.5) * ROW, Math.round((BARS * ratio) / longest)];
    return [
      text(LABELS - 8, top + 14, 'end', title),
      `<rect x="${LABELS}" y="${top}" width="${length}" height="18" fill="#2f6fb3"/>`,
      text(LABELS + length + 6, top + 14, 'start', `${digits.format(ratio)}×`),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="13">`,
    `<rect width="${width}" height="${height}" fill="white"/>`,
    text(LABELS, ROW, 'start', 'Times faster than the baseline'),
    ...bars,
    '</svg>\n',
  ].join('\n');
}
