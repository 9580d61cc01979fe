/** Where a request goes. */
export interface Target {
  topic: string;
  /** Only the server of this name, rather than any server of the topic. */
  server?: string;
  /** Every server of the topic. Casts only. */
  fanout?: boolean;
  /** `major.minor`; 1.0 if absent. */
  version?: string;
  namespace?: string;
  /** `[DEFAULT] control_exchange` if absent. */
  exchange?: string;
}

export function routingKeyOf({ topic, server }: Target): string {
  return server ? `${topic}.${server}` : topic;
}

/** A server understands the requests of its own major version, up to its own minor version and revision. */
export function serves(offered: string, requested: string): boolean {
  const [major, minor = 0, revision = 0] = offered.split('.').map(Number);
  const [wantedMajor, wantedMinor = 0, wantedRevision = 0] = requested.split('.').map(Number);
  return major === wantedMajor && (wantedMinor < minor || (wantedMinor === minor && wantedRevision <= revision));
}
