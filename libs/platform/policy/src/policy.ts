import { isDeepStrictEqual } from 'node:util';
import { createLogger, messageOf, onReload, StartupError, type Config } from '@deuteron/platform/runtime';
import { LRUCache } from 'lru-cache';
import { Authority, CALLER_RULES } from './authority.js';
import type { Credentials } from './credentials.js';
import { PolicyOptions } from './options.js';
import { overridesIn, readPolicyFiles, type PolicyFile } from './policy-files.js';
import { PolicyServers, RemoteAnswers } from './remote-checks.js';
import { RuleBook, type PolicyRules } from './rule-book.js';

const log = createLogger('policy');

const POLL_MS = 250;
/** A caller's settled rules take tens of kilobytes, far more than its token, and are quick to settle again. */
const REMEMBERED_CALLERS = 64;

/** The files, or why they cannot be read. */
type Reading = readonly PolicyFile[] | string;

/** The rules in force: a service's defaults under the operator's `policy.yaml` and `policy.d`. */
export class Policy {
  private book: RuleBook;
  private lastRead: Reading;
  private readonly authorities = new LRUCache<Credentials, Authority>({ max: REMEMBERED_CALLERS });
  /** The rules that ask a policy server. */
  private remoteRules: string[] = [];
  private servers?: PolicyServers;

  private constructor(
    private readonly config: Config,
    private readonly defaults: PolicyRules,
  ) {
    this.lastRead = readPolicyFiles(config);
    this.book = this.compile(this.lastRead);
  }

  /** Throws a `StartupError` that names the file, line and rule when an override is bad. */
  static load(config: Config, defaults: PolicyRules): Policy {
    const { enforce_scope, policy_file, policy_dirs } = config.get(PolicyOptions);
    if (!enforce_scope) log.warn('[oslo_policy] enforce_scope = false has no effect: scopes are always enforced');
    const policy = new Policy(config, { ...CALLER_RULES, ...defaults });
    const usual = new PolicyOptions();
    for (const name of [policy_file, ...policy_dirs]) {
      if (name && name !== usual.policy_file && !usual.policy_dirs.includes(name) && !config.findFile(name))
        log.warn(`[oslo_policy] names ${name}, which does not exist yet`);
    }
    return policy;
  }

  /** Throws as `load` does, for the faults that show without a service's defaults. */
  static assertReadable(config: Config): void {
    new RuleBook({}, readPolicyFiles(config).flatMap(overridesIn), {
      ...config.get(PolicyOptions),
      policy_default_rule: '',
    });
  }

  has(rule: string): boolean {
    return this.book.has(rule);
  }

  /** Whether showing an object may need the answer of a policy server. */
  get asksOnReads(): boolean {
    return this.remoteRules.some((name) => name.startsWith('get_'));
  }

  /**
   * Remembered for the latest callers, by the credentials object that the token cache keeps. A policy
   * server's answers hold for one request only, so with such rules each call gives a new one.
   */
  for(credentials: Credentials): Authority {
    if (this.servers && this.remoteRules.length > 0)
      return new Authority(this.book, credentials, new RemoteAnswers(this.servers));
    let authority = this.authorities.get(credentials);
    if (!authority) {
      authority = new Authority(this.book, credentials);
      this.authorities.set(credentials, authority);
    }
    return authority;
  }

  /** Reads the files again. When they are bad it logs why, keeps the rules in force and returns false. */
  reload(): boolean {
    return this.adopt(this.read());
  }

  /**
   * Reloads on SIGHUP, and whenever the files change. Comparing their content sees what inotify would miss, such as a
   * link that Kubernetes swaps. A change must last for two polls, so that a file is not adopted while it is being
   * written. Returns the function that stops following.
   */
  follow(): () => void {
    let previous = this.lastRead;
    const timer = setInterval(() => {
      const reading = this.read();
      if (isDeepStrictEqual(reading, previous) && !isDeepStrictEqual(reading, this.lastRead)) this.adopt(reading);
      previous = reading;
    }, POLL_MS).unref();
    const ignoreSignal = onReload('the policy', () => this.reload());
    return () => {
      clearInterval(timer);
      ignoreSignal();
    };
  }

  private read(): Reading {
    try {
      return readPolicyFiles(this.config);
    } catch (error) {
      return messageOf(error);
    }
  }

  private adopt(reading: Reading): boolean {
    this.lastRead = reading;
    try {
      if (typeof reading === 'string') throw new StartupError(reading);
      this.book = this.compile(reading);
    } catch (error) {
      log.error(`Keeping the previous policy. ${messageOf(error)}`);
      return false;
    }
    this.authorities.clear();
    if (reading.length === 0) log.info('There are no policy files; the default rules apply');
    return true;
  }

  private compile(files: readonly PolicyFile[]): RuleBook {
    const book = new RuleBook(this.defaults, files.flatMap(overridesIn), this.config.get(PolicyOptions));
    const remote = book.askingServers();
    const ofCaller = remote.find(({ name }) => Object.hasOwn(CALLER_RULES, name));
    if (ofCaller)
      throw new StartupError(
        `${ofCaller.origin}: rule "${ofCaller.name}" classifies every caller, and cannot ask a server`,
      );
    if (remote.length > 0) this.servers ??= new PolicyServers(book.options);
    this.remoteRules = remote.map(({ name }) => name);
    for (const warning of book.warnings()) log.warn(warning);
    if (files.length > 0) log.info({ files: files.map(({ path }) => path) }, 'Loaded policy overrides');
    return book;
  }
}
