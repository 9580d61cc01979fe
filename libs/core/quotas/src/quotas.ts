import { InstalledPlugins } from '@deuteron/core/extensions';
import { QuotaRow } from '@deuteron/model';
import { type Entity, type Session, type Transaction } from '@deuteron/platform/database';
import { apiError, Features } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { Credit, type Standing } from './credit.js';
import { NULL_DRIVER, ObjectLimits, QuotaOptions } from './options.js';
import { limitedResources, UNLIMITED, usageOf, type LimitedResource, type QuotaResource } from './resources.js';

type OwnedTable = Entity<{ project_id: string | null }>;

/** Makes room for the objects that it was prepared for, or throws `OverQuota`. */
export type Admit = () => Promise<void>;

export const OverQuota = apiError(
  409,
  'OverQuota',
  (resource: string, limit: number, needed: number) =>
    `Quota exceeded for resources: ['${resource}']. The limit is ${limit}, and this would make ${needed}: ` +
    'delete some, or ask for a higher quota.',
);

@Injectable()
export class Quotas {
  /** Core's, and those of the plugins that are on. */
  readonly resources: readonly LimitedResource[];
  readonly #all: readonly LimitedResource[];
  readonly #enforced: boolean;
  readonly #limits: ObjectLimits;

  constructor(config: Config, features: Features, plugins: InstalledPlugins) {
    this.#all = limitedResources(config, plugins.all);
    this.resources = this.#all.filter(({ plugin }) => !plugin || features.has(`plugin:${plugin.name}`));
    this.#enforced = config.get(QuotaOptions).quota_driver !== NULL_DRIVER;
    this.#limits = config.get(ObjectLimits);
  }

  /** Makes room for new objects or throws `OverQuota`. Call it before inserting them, with the project of each. */
  async admit(tx: Transaction, resource: QuotaResource, projectIds: readonly string[]): Promise<void> {
    const admit = await this.prepare(tx, resource, projectIds);
    await admit();
  }

  /** `admit` in two steps, each of which can share a round trip. This one only reads, and resolves to the other. */
  async prepare(tx: Transaction, name: QuotaResource, projectIds: readonly string[]): Promise<Admit> {
    const steps = await Promise.all(
      amountsByProject(this.#enforced ? projectIds : []).map(async ([projectId, amount]) => {
        const resource = this.#named(name);
        const standing = await new Credit(tx, resource, projectId).standing(amount);
        return () => this.#admit(tx, resource, projectId, amount, standing);
      }),
    );
    return async () => {
      await Promise.all(steps.map((step) => step()));
    };
  }

  /** As `admit`, for a kind of object that `/quotas` does not have. */
  async admitWithoutQuota(tx: Transaction, table: OwnedTable, projectIds: readonly string[]): Promise<void> {
    if (!this.#enforced) return;
    for (const [project_id, amount] of amountsByProject(projectIds))
      await this.#checkCap(tx, project_id, amount, () => tx.count(table, { project_id }));
  }

  /** Throws `OverQuota` for a limit that holds for each object of a project, such as a router's extra routes. */
  async checkPerObject(session: Session, resource: QuotaResource, projectId: string, amount: number): Promise<void> {
    const limit = this.#enforced ? await limitOf(session, this.#named(resource), projectId) : UNLIMITED;
    if (limit > UNLIMITED && amount > limit) throw new OverQuota(resource, limit, amount);
  }

  #named(name: QuotaResource): LimitedResource {
    const resource = this.#all.find((each) => each.name === name);
    if (!resource) throw new Error(`no plugin in the registry has the quota ${name}`);
    return resource;
  }

  async #admit(
    tx: Transaction,
    resource: LimitedResource,
    projectId: string,
    amount: number,
    standing: Standing,
  ): Promise<void> {
    if (standing.limit <= UNLIMITED) {
      if (resource.capped) await this.#checkCap(tx, projectId, amount, () => usageOf(tx, resource, projectId));
      return;
    }
    const credit = new Credit(tx, resource, projectId);
    if (standing.stripe !== null) return credit.draw(standing.stripe, amount);

    if (standing.inBurst) await credit.queueToCount(amount);
    const { limit, used } = await tx.lock(credit.freeze(), () => ({
      limit: limitOf(tx, resource, projectId),
      used: usageOf(tx, resource, projectId),
    }));
    if (limit > UNLIMITED && used + amount > limit) throw new OverQuota(resource.name, limit, used + amount);
    if (standing.inBurst) await credit.grant(limit - used - amount);
  }

  #checkCap(tx: Transaction, projectId: string, amount: number, count: () => Promise<number>): Promise<void> {
    return this.#limits.checkInProject(tx, 'max_objects_without_quota', projectId, amount, count);
  }
}

/** The tables ignore case, and a fixed order keeps two bulk creates from deadlocking. */
function amountsByProject(projectIds: readonly string[]): [projectId: string, amount: number][] {
  const byProject = Map.groupBy(projectIds.map((id) => id.toLowerCase().trimEnd()).sort(), (id) => id);
  return [...byProject].map(([projectId, { length }]) => [projectId, length]);
}

async function limitOf(session: Session, { name, defaultLimit }: LimitedResource, project_id: string): Promise<number> {
  return (await session.findOne(QuotaRow, { project_id, resource: name }))?.limit ?? defaultLimit;
}
