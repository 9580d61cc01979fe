export interface Named {
  readonly id: string;
  readonly name?: string | null;
}

export const labelOf = ({ id, name }: Named): string => name || id;

/** `a`, `a and b`, `a, b and c`. */
export function listed(items: readonly string[], joint = 'and'): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${joint} ${items.slice(-1).join('')}`;
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export function duration(seconds: number): string {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}

/** For a name in a command that the reader may paste into a shell. */
export function shellWord(text: string): string {
  return /^[\w.:/@][\w.:/@-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** The letters to add, drop, replace or swap to turn one text into the other. */
function distance(a: string, b: string): number {
  const costs: number[][] = [];
  const at = (row: number, column: number) =>
    row === 0 || column === 0 ? row + column : (costs[row]?.[column] ?? Infinity);
  for (let row = 1; row <= a.length; row++) {
    const line: number[] = (costs[row] = []);
    for (let column = 1; column <= b.length; column++) {
      const isSwap = row > 1 && column > 1 && a[row - 1] === b[column - 2] && a[row - 2] === b[column - 1];
      line[column] = Math.min(
        at(row - 1, column - 1) + Number(a[row - 1] !== b[column - 1]),
        at(row - 1, column) + 1,
        at(row, column - 1) + 1,
        isSwap ? at(row - 2, column - 2) + 1 : Infinity,
      );
    }
  }
  return at(a.length, b.length);
}

/** The few names that a typo could have turned into `typed`. */
export function resembling(typed: string, names: Iterable<string>): string[] {
  const typos = typed.length < 5 ? 1 : 2;
  const near = [...new Set(names)]
    .filter((name) => Math.abs(name.length - typed.length) <= typos)
    .map((name) => ({ name, apart: distance(typed.toLowerCase(), name.toLowerCase()) }))
    .filter(({ apart }) => apart <= typos)
    .sort((a, b) => a.apart - b.apart || a.name.localeCompare(b.name));
  return near.flatMap(({ name, apart }) => (apart === near[0]?.apart ? name : [])).slice(0, 3);
}
