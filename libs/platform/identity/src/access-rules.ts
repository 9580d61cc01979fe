import type { RequestLine } from './authenticator.js';

/** One kind of request that an application credential is limited to. */
export interface AccessRule {
  service: string;
  method: string;
  /** `*` and `{name}` stand for text within one segment, `**` for any text. */
  path: string;
}

export function permits(rules: readonly AccessRule[], service: string, { method, path }: RequestLine): boolean {
  const [bare = ''] = path.split('?', 1);
  return rules.some((rule) => rule.service === service && rule.method === method && matches(rule.path, bare));
}

/** Tracks every offset that the pattern can reach: users write these patterns, and a regular expression could stall. */
function matches(pattern: string, path: string): boolean {
  let offsets = new Set([0]);
  for (const part of pattern.match(/\*\*|\{[^}]*\}|./gs) ?? []) offsets = advance(offsets, part, path);
  return offsets.has(path.length);
}

function advance(from: ReadonlySet<number>, part: string, path: string): Set<number> {
  const repeats = part === '*' || part.length > 1;
  const takes = (character?: string) => (repeats ? part === '**' || character !== '/' : character === part);
  const to = new Set(part === '**' ? from : []);
  for (let offset = 0; offset < path.length && from.size > 0; offset++) {
    if ((from.has(offset) || (repeats && to.has(offset))) && takes(path[offset])) to.add(offset + 1);
  }
  return to;
}
