import { randomUUID } from 'node:crypto';
import { Ipam, type SubnetsOf } from '@deuteron/core/addressing';
import { Hooks } from '@deuteron/core/extensions';
import { NetworkNotFound } from '@deuteron/core/networks';
import { checkTagCount } from '@deuteron/core/resources';
import { Memberships, SecurityGroups } from '@deuteron/core/security-groups';
import {
  AddressPairRow,
  insertObjectRows,
  insertStandardAttributes,
  isNetworkDevice,
  PortRow,
  selectFrom,
  storedPortSecurity,
} from '@deuteron/model';
import { precompiled, type SqlList, type Transaction } from '@deuteron/platform/database';
import { Features, type JsonObject, type Viewer } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { AddressPairs } from './address-pairs.js';
import { Binder } from './binding/binder.js';
import { PortNames } from './dns/port-names.js';
import { AddressPairAndPortSecurityRequired, PortSecurityAndIPRequiredForSecurityGroups } from './errors.js';
import { Macs, rerunIfMacTaken } from './macs.js';
import { storeSettings } from './port-settings.js';
import { PortStorageHooks } from './port-storage-hooks.js';
import type { NewPort } from './port.resource.js';

/** A new port with the choices that take no query. */
interface Named extends NewPort {
  readonly id: string;
  readonly mac_address: string;
  readonly device_owner: string;
  readonly host: string;
}

interface Draft extends Named {
  readonly port_security_enabled: boolean;
}

/** An offloaded port says so in its profile, which is where Nova and OVN look. */
function profileOf({ 'binding:profile': profile = {}, hardware_offload_type }: NewPort): JsonObject {
  const { capabilities = [] } = profile;
  if (hardware_offload_type === undefined || !Array.isArray(capabilities)) return profile;
  return { ...profile, capabilities: [...new Set([...capabilities, hardware_offload_type])] };
}

const securityOfNetworks = precompiled((ids: SqlList<string>) =>
  selectFrom('networks')
    .leftJoin('networksecuritybindings as security', 'network_id', 'id')
    .select(['id', storedPortSecurity('security').as('secured')])
    .where('id', 'in', ids),
);

export interface PortNetworks {
  readonly subnetsOf: SubnetsOf;
  readonly security: readonly { id: string; secured: unknown }[];
}

/** The steps of a request that share the round trips of its ports' creation. */
export interface CreationSteps {
  /** What `readNetworks` found for the same ports, in this transaction. */
  readonly networks?: PortNetworks;
  /** No port is inserted before this resolves. */
  readonly admitted?: Promise<void>;
  /** Called right after the last writes are issued. */
  readonly readBack?: (ids: readonly string[]) => void;
}

function withPortSecurity(port: Named, networks: PortNetworks['security']): Draft {
  const { device_owner, allowed_address_pairs = [], security_groups = [] } = port;
  const network = networks.find(({ id }) => id === port.network_id);
  if (!network) throw new NetworkNotFound(port.network_id);
  const secured = !isNetworkDevice(device_owner) && (port.port_security_enabled ?? Boolean(network.secured));
  if (!secured && allowed_address_pairs.length > 0) throw new AddressPairAndPortSecurityRequired();
  if (!secured && security_groups.length > 0) throw new PortSecurityAndIPRequiredForSecurityGroups();
  return { ...port, port_security_enabled: secured };
}

/** Creates any number of ports in the same few round trips. */
@Injectable()
export class PortCreator {
  constructor(
    private readonly ipam: Ipam,
    private readonly groups: SecurityGroups,
    private readonly memberships: Memberships,
    private readonly pairs: AddressPairs,
    private readonly binder: Binder,
    private readonly macs: Macs,
    private readonly names: PortNames,
    private readonly features: Features,
    private readonly hooks: Hooks,
  ) {}

  /** Locks and reads the networks that the ports are to be on. It refuses nothing. */
  readNetworks(tx: Transaction, requests: readonly NewPort[]): Promise<PortNetworks> {
    const placed = requests.map(({ network_id, 'binding:host_id': host = '' }) => ({ network_id, host }));
    // The lock is sent first.
    return allNamed({
      subnetsOf: this.ipam.lockSubnetsFor(tx, placed),
      security: tx.rows(securityOfNetworks([...new Set(placed.map(({ network_id }) => network_id))])),
    });
  }

  async create(tx: Transaction, viewer: Viewer, requests: readonly NewPort[], steps: CreationSteps): Promise<string[]> {
    const named = requests.map((request) => this.#name(request));
    const { security, subnetsOf } = steps.networks ?? (await this.readNetworks(tx, requests));
    const drafts = named.map((port) => withPortSecurity(port, security));
    const { members, pairs, proposals, allocations, standardIds } = await allNamed({
      admitted: steps.admitted,
      members: this.#memberships(tx, viewer, drafts),
      pairs: Promise.all(drafts.map((draft) => this.pairs.rowsFor(tx, draft, draft.allowed_address_pairs))),
      macsFree: this.macs.checkFree(
        tx,
        requests.flatMap(({ network_id, mac_address }) => (mac_address ? { network_id, mac_address } : [])),
      ),
      proposals: Promise.all(
        named.map((port) => {
          const { id: port_id, network_id, host, 'binding:vnic_type': vnic_type = 'normal' } = port;
          return this.binder.decide(tx, { port_id, network_id, host, vnic_type, profile: profileOf(port) });
        }),
      ),
      allocations: this.ipam.allocate(tx, named, subnetsOf),
      standardIds: insertStandardAttributes(tx, PortRow, named),
    });
    const decisions = await Promise.all(
      proposals.map((proposal, index) => this.binder.followAddresses(tx, proposal, allocations[index]?.segmentIds)),
    );
    for (const [index, { mac_address }] of drafts.entries())
      this.pairs.checkPluggable(decisions[index]?.bound, mac_address, pairs[index] ?? []);
    await this.hooks.together(PortStorageHooks, (hooks) => hooks.beforeInsert?.(tx, viewer, drafts, decisions));

    const defaults = { name: '', admin_state_up: true, device_id: '', status: 'DOWN' };
    const rows = drafts.map((draft, index) => ({
      ...defaults,
      ...draft,
      ip_allocation: allocations[index]?.ip_allocation,
    }));
    const inserted = insertObjectRows(tx, PortRow, rows, standardIds, () => [
      this.ipam.record(
        tx,
        allocations.flatMap(({ addresses }) => addresses),
      ),
      this.memberships.add(tx, members),
      tx.insert(AddressPairRow, pairs.flat()),
      this.binder.add(tx, decisions, 'ACTIVE'),
      storeSettings(tx, drafts),
      this.hooks.together(PortStorageHooks, (hooks) => hooks.afterInsert?.(tx, drafts)),
      this.names.add(tx, viewer, drafts),
    ]);
    const ids = drafts.map(({ id }) => id);
    // Names are stored a step later.
    if (!drafts.some(({ dns_name }) => dns_name)) steps.readBack?.(ids);
    await inserted.catch(rerunIfMacTaken);
    return ids;
  }

  #name(request: NewPort): Named {
    checkTagCount(request.tags ?? []);
    return {
      ...request,
      id: request.id ?? randomUUID(),
      mac_address: request.mac_address ?? this.macs.generate(),
      device_owner: request.device_owner ?? '',
      host: request['binding:host_id'] ?? '',
      // No row is how the usual value is stored.
      numa_affinity_policy: request.numa_affinity_policy ?? undefined,
      device_profile: request.device_profile ?? undefined,
    };
  }

  /** A secured port that names no groups joins its project's default one. */
  async #memberships(
    tx: Transaction,
    viewer: Viewer,
    drafts: readonly Draft[],
  ): Promise<{ port_id: string; security_group_id: string }[]> {
    if (!this.features.has('security-group')) return [];
    const secured = drafts.filter(({ port_security_enabled }) => port_security_enabled);
    const members = [];
    for (const ports of Map.groupBy(secured, ({ project_id, security_groups }) =>
      JSON.stringify([project_id, security_groups]),
    ).values()) {
      const [{ project_id, security_groups }] = ports as [Draft];
      if (security_groups?.length) await this.memberships.check(tx, viewer, project_id, security_groups);
      const groups = security_groups ?? [await this.groups.defaultOf(tx, project_id)];
      members.push(
        ...ports.flatMap(({ id }) => groups.map((security_group_id) => ({ port_id: id, security_group_id }))),
      );
    }
    return members;
  }
}
