import { randomUUID } from 'node:crypto';
import { LimitOption, Limits } from '@deuteron/core/quotas';
import { Listing, ownedBy } from '@deuteron/core/resources';
import { Cidr } from '@deuteron/ip';
import { Locks, queriesWith, tellAgents } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import type { Target } from '@deuteron/platform/policy';
import {
  apiError,
  byIds,
  HandlesResource,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
} from '@deuteron/platform/rest';
import { Config, Section } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { MeteringLabelRow, MeteringRuleRow, PREFIXES, type ENTITIES } from './entities.js';
import { readLabels } from './label.handler.js';
import { MeteringLabelNotFound, meteringRules, type MeteringRule } from './resources.js';

@Section('deuteron')
class MeteringLimits extends Limits {
  @LimitOption('rules of a metering label')
  max_metering_label_rules = 256;
}

const InvalidRule = apiError(400, 'Invalid');
const MeteringLabelRuleOverlaps = apiError(
  409,
  'MeteringLabelRuleOverlaps',
  (prefix: string, other: string) => `The remote_ip_prefix ${prefix} overlaps ${other}, which a rule of the label has.`,
);

type NewRule = CreateBody<typeof meteringRules>;

const listing = new Listing({
  entity: MeteringRuleRow,
  from: queriesWith<typeof ENTITIES>()
    .selectFrom('meteringlabelrules as rule')
    .innerJoin('meteringlabels as label', 'label.id', 'rule.metering_label_id')
    .selectAll('rule')
    .select('label.project_id'),
  visible: (viewer) => [ownedBy(viewer)],
});

function checkPrefixes(rule: NewRule): void {
  const given = PREFIXES.flatMap((name) => rule[name] ?? []);
  if (given.length === 0) throw new InvalidRule(`A rule needs one of ${PREFIXES.join(', ')}.`);
  if (rule.remote_ip_prefix && given.length > 1)
    throw new InvalidRule('A rule with a remote_ip_prefix takes no source_ip_prefix or destination_ip_prefix.');
  if (new Set(given.map((prefix) => prefix.includes(':'))).size > 1)
    throw new InvalidRule('The source_ip_prefix and the destination_ip_prefix must be of one IP version.');
}

function checkOverlap({ remote_ip_prefix, direction, excluded }: NewRule, siblings: readonly MeteringRuleRow[]): void {
  if (!remote_ip_prefix) return;
  const block = Cidr.parse(remote_ip_prefix);
  const overlapped = siblings
    .filter((other) => other.direction === direction && Boolean(other.excluded) === excluded)
    .flatMap((other) => other.remote_ip_prefix ?? [])
    .find((prefix) => Cidr.tryParse(prefix)?.overlaps(block));
  if (overlapped) throw new MeteringLabelRuleOverlaps(remote_ip_prefix, overlapped);
}

const labelIdsOf = (rules: readonly NewRule[]) => [...new Set(rules.map((rule) => rule.metering_label_id))];

@HandlesResource()
@Injectable()
export class MeteringRuleHandler implements ResourceHandler<typeof meteringRules> {
  readonly definition = meteringRules;
  readonly #limits: MeteringLimits;

  constructor(config: Config) {
    this.#limits = config.get(MeteringLimits);
  }

  async read(session: Session, query: Query): Promise<MeteringRule[]> {
    return (await listing.rows(session, query)).map((row) => ({ ...row, excluded: Boolean(row.excluded) }));
  }

  /** A label that the caller cannot see gives no fact, and `create` answers that it is missing. */
  async policyFacts(tx: Transaction, caller: Caller, bodies: readonly NewRule[]): Promise<Target[]> {
    const labels = await readLabels(tx, byIds(caller, labelIdsOf(bodies)));
    const facts = new Map(labels.map(({ id, project_id }) => [id, { project_id }]));
    return bodies.map(({ metering_label_id }) => facts.get(metering_label_id) ?? {});
  }

  async create(tx: Transaction, caller: Caller, bodies: readonly NewRule[]): Promise<string[]> {
    bodies.forEach(checkPrefixes);
    const ids = labelIdsOf(bodies);
    const visible = await readLabels(tx, byIds(caller, ids));
    const locks = visible
      .map(({ id }) => id)
      .sort()
      .map((id) => Locks.noNewReferences(MeteringLabelRow, id));
    const { labels, stored } = await tx.lock(locks, () => ({
      labels: readLabels(tx, byIds(caller, ids)),
      stored: tx.find(MeteringRuleRow, { metering_label_id: ids }),
    }));
    const rulesOf = new Map(labels.map(({ id }) => [id, stored.filter((rule) => rule.metering_label_id === id)]));
    const rules = bodies.map((body) => ({ ...body, id: randomUUID() }));
    for (const rule of rules) {
      const siblings = rulesOf.get(rule.metering_label_id);
      if (!siblings) throw new MeteringLabelNotFound(rule.metering_label_id);
      this.#limits.check('max_metering_label_rules', siblings.length + 1);
      checkOverlap(rule, siblings);
      siblings.push(rule);
    }
    await tx.insert(MeteringRuleRow, rules);
    for (const id of ids) tellAgents(tx, { event: 'metering_label_changed', about: id });
    return rules.map(({ id }) => id);
  }

  /** No attribute may change, so a request that names one gets 400, as from Neutron. */
  update(): Promise<void> {
    return Promise.resolve();
  }

  async delete(tx: Transaction, _caller: Caller, { id, metering_label_id }: MeteringRule): Promise<void> {
    await tx.delete(MeteringRuleRow, { id });
    tellAgents(tx, { event: 'metering_label_changed', about: metering_label_id });
  }
}
