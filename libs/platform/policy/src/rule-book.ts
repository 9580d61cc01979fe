import { isDeepStrictEqual } from 'node:util';
import { StartupError } from '@deuteron/platform/runtime';
import { asksServer, referencesOf, type Check } from './check.js';
import type { TokenScope } from './credentials.js';
import type { PolicyOptions } from './options.js';
import { parseRule } from './parser.js';
import type { Override } from './policy-files.js';

export type Remedies = Readonly<Record<string, string>>;

export interface PolicyRule {
  check: string;
  /** The tokens that may use the rule: project-scoped ones unless given, and any when empty. */
  scopes?: readonly TokenScope[];
  /** The earlier default, which also grants access while `enforce_new_defaults` is false. */
  deprecated?: string;
  /** The rule's earlier name, under which an operator's override still applies. */
  formerly?: string;
  /** What a refused caller can do, by the attribute of the object that stood in the way. */
  remedies?: Remedies;
}

export type PolicyRules = Readonly<Record<string, string | PolicyRule>>;

export interface Rule {
  name: string;
  check: Check;
  scopes: readonly TokenScope[];
  origin: string;
  remedies?: Remedies;
}

const PROJECT_SCOPE: readonly TokenScope[] = ['project'];

/** The defaults with the operator's overrides applied, parsed and free of cycles. */
export class RuleBook {
  private readonly rules = new Map<string, Rule>();

  constructor(
    defaults: PolicyRules,
    overrides: readonly Override[],
    readonly options: PolicyOptions,
  ) {
    for (const override of overrides) this.rules.set(override.name, compile(override));
    const overridden = new Map(this.rules);
    for (const [name, rule] of Object.entries(defaults)) {
      const declared: PolicyRule = typeof rule === 'string' ? { check: rule } : rule;
      const chosen =
        overridden.get(name) ?? inherited(name, declared, overridden) ?? compileDefault(name, declared, options);
      this.rules.set(name, { ...chosen, name, scopes: declared.scopes ?? PROJECT_SCOPE, remedies: declared.remedies });
    }
    this.refuseCycles();
  }

  has(name: string): boolean {
    return this.rules.has(name);
  }

  /** The rule of that name, or else the default rule. */
  resolve(name: string): Rule | undefined {
    return this.rules.get(name) ?? this.rules.get(this.options.policy_default_rule);
  }

  /** The rules that ask a policy server, themselves or through another. */
  askingServers(): Rule[] {
    const asks = (rule: Rule | undefined): boolean =>
      rule !== undefined &&
      (asksServer(rule.check) || referencesOf(rule.check).some((name) => asks(this.resolve(name))));
    return [...this.rules.values()].filter(asks);
  }

  scopesOf(name: string): readonly TokenScope[] {
    return this.rules.get(name)?.scopes ?? PROJECT_SCOPE;
  }

  /** References to rules that do not exist: allowed by the language, but usually a misspelling. */
  warnings(): string[] {
    return [...this.rules.values()].flatMap((rule) =>
      referencesOf(rule.check)
        .filter((name) => !this.has(name))
        .map((name) => `${describe(rule)} refers to "${name}", which is not defined; the default rule stands in`),
    );
  }

  private refuseCycles(): void {
    const sound = new Set<Rule>();
    const visit = (rule: Rule | undefined, path: readonly Rule[]): void => {
      if (!rule || sound.has(rule)) return;
      if (path.includes(rule)) throw cycleError(path.slice(path.indexOf(rule)));
      for (const name of referencesOf(rule.check)) visit(this.resolve(name), [...path, rule]);
      sound.add(rule);
    };
    for (const rule of this.rules.values()) visit(rule, []);
  }
}

function compile({ name, rule, origin }: Override): Rule {
  try {
    return { name, origin, check: parseRule(rule), scopes: PROJECT_SCOPE };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new StartupError(`${describe({ name, origin })}: ${error.message}`);
  }
}

function compileDefault(name: string, { check, deprecated }: PolicyRule, options: PolicyOptions): Rule {
  const origin = 'default policy';
  const current = compile({ name, origin, rule: check });
  if (options.enforce_new_defaults || deprecated === undefined) return current;
  const earlier = compile({ name, origin, rule: deprecated });
  return { ...current, check: { kind: 'any', checks: [current.check, earlier.check] } };
}

/** The override of a rule's earlier name, unless it only points at the new name or repeats the earlier default. */
function inherited(name: string, declared: PolicyRule, overridden: ReadonlyMap<string, Rule>): Rule | undefined {
  const rule = declared.formerly === undefined ? undefined : overridden.get(declared.formerly);
  if (!rule || referencesOf(rule.check).includes(name)) return undefined;
  const { deprecated } = declared;
  return deprecated !== undefined && isDeepStrictEqual(rule.check, parseRule(deprecated)) ? undefined : rule;
}

function cycleError(cycle: readonly Rule[]): StartupError {
  const steps = cycle.map(({ name, origin }) => `"${name}" (${origin})`);
  return new StartupError(`Policy rules refer to each other in a cycle: ${steps.join(' -> ')} -> back to the first`);
}

function describe({ name, origin }: Pick<Rule, 'name' | 'origin'>): string {
  return `${origin}: rule "${name}"`;
}
