import { scopeOf, subjectOf, type Credentials, type Subject, type TokenScope } from './credentials.js';
import { decide, holds, predicate, WHOLE_TARGET, type Decision, type Target } from './decision.js';
import type { RemoteAnswers } from './remote-checks.js';
import type { PolicyRules, Rule, RuleBook } from './rule-book.js';

/** Rules that classify the caller instead of guarding an action. Operators may override them like any other. */
export const CALLER_RULES = {
  context_is_admin: 'role:admin',
  context_is_advsvc: 'role:advsvc',
  context_with_global_access: '!',
  context_can_set_project_id: '!',
  service_api: 'role:service',
} satisfies PolicyRules;

/** What one caller may do. Each rule is evaluated against the credentials once, and only the rest of it for each target. */
export class Authority {
  readonly isAdmin: boolean;
  /** Has the `service` or `advsvc` role in its own token. */
  readonly isService: boolean;
  /** May see the objects of every project, as far as the rules allow. */
  readonly hasGlobalAccess: boolean;
  /** May name another project in a create. */
  readonly canSetProjectId: boolean;

  private readonly scope: TokenScope;
  private readonly evaluation: Evaluation;

  constructor(
    private readonly book: RuleBook,
    readonly credentials: Credentials,
    /** Present if some rule asks a policy server. The authority then serves one request only. */
    readonly remote?: RemoteAnswers,
  ) {
    const subject = subjectOf(credentials);
    const undecided = new Evaluation(book, subject);
    const is = (rule: keyof typeof CALLER_RULES) => holds(undecided.of(rule), subject);
    this.isAdmin = is('context_is_admin');
    this.isService = is('service_api') || is('context_is_advsvc');
    this.hasGlobalAccess = this.isAdmin || is('context_with_global_access');
    this.canSetProjectId = this.isAdmin || this.isService || is('context_can_set_project_id');
    this.scope = scopeOf(credentials);
    this.evaluation = new Evaluation(
      book,
      {
        ...subject,
        is_admin: this.isAdmin,
        has_global_access: this.hasGlobalAccess,
        can_set_project_id: this.canSetProjectId,
      },
      remote,
    );
  }

  /** Whether the token's scope and the rule both permit it. An undefined rule is answered by the default rule. */
  allows(rule: string, target: Target): boolean {
    return holds(this.decide(rule), target);
  }

  /** `allows` for many targets: a boolean when the caller alone settles it. */
  decide(rule: string): Decision {
    return this.inScope(rule) && (this.isExempt() || this.evaluation.guardedOf(rule));
  }

  remedyFor(rule: string, attribute: string): string | undefined {
    return this.book.resolve(rule)?.remedies?.[attribute];
  }

  inScope(rule: string): boolean {
    const scopes = this.book.scopesOf(rule);
    return scopes.length === 0 || scopes.includes(this.scope) || this.isExempt();
  }

  /** Under the earlier defaults, Neutron checks nothing for an administrator. */
  private isExempt(): boolean {
    return this.isAdmin && !this.book.options.enforce_new_defaults;
  }
}

class Evaluation {
  private readonly decisions = new Map<Rule, Decision>();
  private unanswered = 0;

  constructor(
    private readonly book: RuleBook,
    private readonly subject: Subject,
    private readonly remote?: RemoteAnswers,
  ) {}

  /** As `of`, but it refuses while a server's answer is missing, even one that the rule negates. */
  guardedOf(name: string): Decision {
    const decision = this.of(name);
    if (typeof decision === 'boolean' || !decision.reads.has(WHOLE_TARGET)) return decision;
    return predicate(decision.reads, (target) => {
      const before = this.unanswered;
      return decision(target) && this.unanswered === before;
    });
  }

  of(name: string): Decision {
    const rule = this.book.resolve(name);
    if (!rule) return false;
    let decision = this.decisions.get(rule);
    if (decision === undefined) {
      decision = decide(rule.check, this.subject, {
        decideRule: (reference) => this.of(reference),
        askServer: (url, target) => {
          const answer = this.remote?.answerTo({ url, rule: rule.name, target, credentials: this.subject });
          if (answer === undefined) this.unanswered++;
          return answer ?? false;
        },
      });
      this.decisions.set(rule, decision);
    }
    return decision;
  }
}
