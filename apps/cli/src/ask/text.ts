/** Answers as text. Colour only repeats what the marks say, and is left out when the output is no terminal. */
import { styleText } from 'node:util';
import type { Link } from '@deuteron/core/diagnosis';

/** Names come from users, and must not put control sequences or extra lines on the operator's terminal. */
export function printable(text: string): string {
  return text.replaceAll(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, '\ufffd');
}

export const heading = (text: string) => styleText('bold', printable(text));

/** Indented lines with aligned columns. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const widths = Array.from(rows[0] ?? [], (_, column) => width(column));
  return rows.map((row) =>
    `  ${row.map((cell, column) => printable(cell).padEnd(widths[column] ?? 0)).join('  ')}`.trimEnd(),
  );
}

const MARKS = { ok: ['green', '✓'], fault: ['red', '✗'], unknown: ['yellow', '?'] } as const;

export function marked(state: Link['state'], rest: string): string {
  const [colour, mark] = MARKS[state];
  return `  ${styleText(colour, mark)}${rest.slice(1)}`;
}

export function linkLines(links: readonly Link[]): string[] {
  const lines = columns(links.map(({ link, detail }) => [link, detail]));
  return links.map(({ state }, index) => marked(state, lines[index] ?? ''));
}

export function remedyLines({ remedy = '' }: Link): string[] {
  return remedy.split('\n').map((line) => `  ${printable(line)}`);
}

/** A chain, and below it what to do about its broken links. */
export function chainText(title: string, links: readonly Link[], conclusion: string): string {
  const remedies = new Map(links.filter(({ remedy }) => remedy).map((link) => [link.remedy, link]));
  return [
    heading(title),
    '',
    ...linkLines(links),
    '',
    heading(conclusion),
    ...[...remedies.values()].flatMap(remedyLines),
  ].join('\n');
}
