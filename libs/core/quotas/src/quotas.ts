import { QuotaRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { apiError, Features } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { Credit } from './credit.js';
import { NULL_DRIVER, QuotaOptions } from './options.js';
import { LIMITED, QUOTA_RESOURCES, usageOf, type QuotaResource } from './resources.js';

export const UNLIMITED = -1;

export const OverQuota = apiError(
  409,
  'OverQuota',
  (resource: QuotaResource, limit: number, needed: number) =>
    `Quota exceeded for resources: ['${resource}']. The limit is ${limit}, and this would make ${needed}: ` +
    'delete some, or ask for a higher quota.',
);

@Injectable()
export class Quotas {
  /** Those whose extension is on. */
  readonly resources: readonly QuotaResource[];
  readonly #options: QuotaOptions & Partial<Record<`quota_${QuotaResource}`, number>>;
  readonly #enforced: boolean;

  constructor(config: Config, features: Features) {
    this.resources = QUOTA_RESOURCES.filter((resource) => features.serves(LIMITED[resource]));
    this.#options = config.get(QuotaOptions);
    this.#enforced = this.#options.quota_driver !== NULL_DRIVER;
  }

  defaultLimit(resource: QuotaResource): number {
    return Math.max(this.#options[`quota_${resource}`] ?? this.#options.default_quota, UNLIMITED);
  }

  /** Makes room for new objects or throws `OverQuota`. Call it before inserting them, with the project of each. */
  async admit(tx: Transaction, resource: QuotaResource, projectIds: readonly string[]): Promise<void> {
    if (!this.#enforced) return;
    // The tables ignore case, and a fixed order keeps two bulk creates from deadlocking.
    const byProject = Map.groupBy(projectIds.map((id) => id.toLowerCase().trimEnd()).sort(), (id) => id);
    await Promise.all([...byProject].map(([projectId, { length }]) => this.#admit(tx, resource, projectId, length)));
  }

  /** Throws `OverQuota` if one router of the project may not have this many extra routes. */
  async admitRoutes(session: Session, projectId: string, routes: number): Promise<void> {
    const limit = this.#enforced ? await this.#limit(session, 'router_route', projectId) : UNLIMITED;
    if (limit > UNLIMITED && routes > limit) throw new OverQuota('router_route', limit, routes);
  }

  async #admit(tx: Transaction, resource: QuotaResource, projectId: string, amount: number): Promise<void> {
    const credit = new Credit(tx, resource, projectId);
    const defaultLimit = this.defaultLimit(resource);
    const [presumed, covered] = await Promise.all([
      this.#limit(tx, resource, projectId),
      credit.draw(amount, defaultLimit),
    ]);
    if (covered || presumed <= UNLIMITED) return;

    await credit.queueToCount(amount, defaultLimit);
    const [, limit, used] = await Promise.all([
      credit.freeze(),
      this.#limit(tx, resource, projectId),
      usageOf(tx, resource, projectId),
    ]);
    if (limit > UNLIMITED && used + amount > limit) throw new OverQuota(resource, limit, used + amount);
    await credit.grant(limit - used - amount, defaultLimit);
  }

  async #limit(session: Session, resource: QuotaResource, project_id: string): Promise<number> {
    return (await session.findOne(QuotaRow, { project_id, resource }))?.limit ?? this.defaultLimit(resource);
  }
}
