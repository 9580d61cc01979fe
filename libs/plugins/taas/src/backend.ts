import type { Port } from '@deuteron/core/ports';

/** What a backend can copy. Its `PluginBackend` provides one. */
export abstract class TapBackend {
  /** Whether it has tap services and flows, beside mirrors. */
  abstract readonly hasServices: boolean;

  /** Why it would not serve a tap of this kind on the port, if so. */
  abstract objectionTo(port: Port, kind: 'service' | 'flow' | 'mirror'): string | undefined;
}
