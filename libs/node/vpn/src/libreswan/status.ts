/** Names of connections, from `whack --status`. */
export interface Status {
  readonly loaded: ReadonlySet<string>;
  /** They have an SA in any state. */
  readonly busy: ReadonlySet<string>;
  /** They have a CHILD_SA. */
  readonly established: ReadonlySet<string>;
}

/** Libreswan 4 begins each line with 000, and Libreswan 5 does not. */
export function parseStatus(text: string): Status {
  const namesIn = (pattern: RegExp) => new Set(Array.from(text.matchAll(pattern), ([, name = '']) => name));
  return {
    loaded: namesIn(/^(?:000 )?"([^"]+)":/gm),
    busy: namesIn(/^(?:000 )?#\d+: "([^"]+)"/gm),
    established: namesIn(/^(?:000 )?#\d+: "([^"]+)"\S* (?:STATE_)?(?:V2_)?(?:ESTABLISHED_CHILD_SA|QUICK_[IR]2)\b/gm),
  };
}
