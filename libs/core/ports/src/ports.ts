import { Ipam } from '@deuteron/core/addressing';
import { Hooks } from '@deuteron/core/extensions';
import { deleteObjects, Locks, PortRow, recordDeletedPort } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import type { Query, Viewer } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { Binder } from './binding/binder.js';
import { PublishedPorts } from './dns/published-ports.js';
import { PortCreator, type CreationSteps, type PortNetworks } from './port-creator.js';
import { PortReader } from './port-reader.js';
import { PortStorageHooks } from './port-storage-hooks.js';
import { PortUpdater } from './port-updater.js';
import type { NewPort, Port, PortPatch } from './port.resource.js';

/** The writer of ports. It checks neither policy nor quota, and knows nothing of the routers and trunks that use them. */
@Injectable()
export class Ports {
  constructor(
    private readonly reader: PortReader,
    private readonly creator: PortCreator,
    private readonly updater: PortUpdater,
    private readonly ipam: Ipam,
    private readonly binder: Binder,
    private readonly published: PublishedPorts,
    private readonly hooks: Hooks,
  ) {}

  read(session: Session, query: Query): Promise<Port[]> {
    return this.reader.read(session, query);
  }

  get(session: Session, viewer: Viewer, id: string): Promise<Port> {
    return this.reader.get(session, viewer, id);
  }

  /** Revises a port and then reads it, so that it stays as read until the commit. */
  lockAndGet(tx: Transaction, viewer: Viewer, id: string): Promise<Port> {
    return tx.lock(Locks.revise(PortRow, [id]), () => this.get(tx, viewer, id));
  }

  /** The first step of `create`, for a caller that takes it in an earlier round trip. */
  readNetworks(tx: Transaction, ports: readonly NewPort[]): Promise<PortNetworks> {
    return this.creator.readNetworks(tx, ports);
  }

  /** Resolves to the ids, in order. `viewer` decides which security groups may be named. */
  async create(
    tx: Transaction,
    viewer: Viewer,
    ports: readonly NewPort[],
    steps: CreationSteps = {},
  ): Promise<string[]> {
    if (ports.length === 0) return [];
    const ids = await this.creator.create(tx, viewer, ports, steps);
    await this.published.add(
      tx,
      ids.filter((_, index) => ports[index]?.dns_name),
      viewer,
    );
    return ids;
  }

  /** `port` must have been read after it was revised, or it may be out of date. */
  update(tx: Transaction, viewer: Viewer, port: Port, patch: PortPatch, readBack?: () => void): Promise<void> {
    const named = port.dns_name || patch.dns_name ? [port.id] : [];
    return this.published.following(tx, named, () => this.updater.update(tx, viewer, port, patch, readBack), viewer);
  }

  /** DHCP agents hear of the ports that come with their `network_id`. No port is deleted before `allowed` resolves. */
  async remove(
    tx: Transaction,
    ports: readonly { id: string; network_id?: string }[],
    actor?: Viewer,
    allowed?: Promise<unknown>,
  ): Promise<void> {
    if (ports.length === 0) return;
    const ids = ports.map(({ id }) => id);
    for (const { id, network_id } of ports) if (network_id) recordDeletedPort(tx, id, network_id);
    await Promise.all([
      allowed,
      this.ipam.release(tx, ids),
      this.hooks.together(PortStorageHooks, (hooks) => hooks.beforeRemove?.(tx, ids)),
    ]);
    await this.published.following(
      tx,
      ids,
      () => Promise.all([this.binder.forgetFailures(tx, ids), deleteObjects(tx, PortRow, ids)]),
      actor,
    );
  }
}
