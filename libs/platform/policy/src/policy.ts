import { createLogger, StartupError, type Config } from '@deuteron/platform/runtime';
import { Authority, CALLER_RULES } from './authority.js';
import type { Credentials } from './credentials.js';
import { PolicyOptions } from './options.js';
import { overridesIn, readPolicyFiles } from './policy-files.js';
import { RuleBook, type PolicyRules } from './rule-book.js';

const log = createLogger('policy');

/** The rules in force: a service's defaults under the operator's `policy.yaml` and `policy.d`. */
export class Policy {
  private book: RuleBook;
  private authorities = new WeakMap<Credentials, Authority>();

  private constructor(
    private readonly config: Config,
    private readonly defaults: PolicyRules,
  ) {
    this.book = this.compile();
  }

  /** Throws a `StartupError` that names the file, line and rule when an override is bad. */
  static load(config: Config, defaults: PolicyRules): Policy {
    const { enforce_scope, policy_file } = config.get(PolicyOptions);
    if (!enforce_scope) log.warn('[oslo_policy] enforce_scope = false has no effect: scopes are always enforced');
    if (policy_file && policy_file !== new PolicyOptions().policy_file && !config.findFile(policy_file)) {
      log.warn(`[oslo_policy] policy_file ${policy_file} was not found, so its overrides do not apply`);
    }
    return new Policy(config, { ...CALLER_RULES, ...defaults });
  }

  has(rule: string): boolean {
    return this.book.has(rule);
  }

  /** Remembered for as long as the credentials object lives, which for a token is its time in the cache. */
  for(credentials: Credentials): Authority {
    let authority = this.authorities.get(credentials);
    if (!authority) {
      authority = new Authority(this.book, credentials);
      this.authorities.set(credentials, authority);
    }
    return authority;
  }

  /** Reads the files again. When they are bad it logs why, keeps the rules in force and returns false. */
  reload(): boolean {
    try {
      this.book = this.compile();
    } catch (error) {
      if (!(error instanceof StartupError)) throw error;
      log.error(`Keeping the previous policy. ${error.message}`);
      return false;
    }
    this.authorities = new WeakMap();
    return true;
  }

  private compile(): RuleBook {
    const files = readPolicyFiles(this.config);
    const book = new RuleBook(this.defaults, files.flatMap(overridesIn), this.config.get(PolicyOptions));
    for (const warning of book.warnings()) log.warn(warning);
    if (files.length > 0) log.info({ files: files.map(({ path }) => path) }, 'Loaded policy overrides');
    return book;
  }
}
