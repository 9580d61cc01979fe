import { TRANSLATION_OPTIONS } from '@deuteron/backends/ovn/translation';
import { createAuthenticator } from '@deuteron/platform/identity';
import { Policy } from '@deuteron/platform/policy';
import { tlsOf, withPasteFilters, type Features } from '@deuteron/platform/rest';
import { InvalidOption, isSelfExplanatory, warningsDuring, type Config } from '@deuteron/platform/runtime';
import { inspectGateway } from '../../backends.js';
import { usesOvn } from '../../needed-services.js';

export interface Review {
  /** What would stop the start. */
  readonly faults: string[];
  /** What the gateway would log as it starts. */
  readonly warnings: string[];
  /** The configuration without its faulty options, so that the other checks can go on. */
  readonly config: Config;
  readonly features?: Features;
}

/** A start ends at its first fault. This sets each faulty option aside and tries again, to find them all. */
export async function reviewConfiguration(given: Config): Promise<Review> {
  const faults = new Set<string>();
  let config = given;

  async function attempt<T>(step: () => T | Promise<T>): Promise<T | undefined> {
    for (;;) {
      try {
        return await step();
      } catch (error) {
        if (!isSelfExplanatory(error)) throw error;
        const isNew = !faults.has(error.message);
        faults.add(error.message);
        if (!isNew || !(error instanceof InvalidOption)) return undefined;
        config = config.without(error);
      }
    }
  }

  const { result: api, warnings } = await warningsDuring(async () => {
    config = (await attempt(() => withPasteFilters(config))) ?? config;
    await attempt(() => tlsOf(config));
    // Faults in these files and sections cannot be set aside, and must not hide one another.
    await attempt(() => Policy.assertReadable(config));
    await attempt(() => createAuthenticator(config));
    await attempt(() => usesOvn(config) && TRANSLATION_OPTIONS.map((options) => config.get(options)));
    return attempt(() => inspectGateway(config));
  });
  return {
    faults: [...faults],
    warnings: [...new Set(warnings)],
    config,
    features: api?.features,
  };
}
