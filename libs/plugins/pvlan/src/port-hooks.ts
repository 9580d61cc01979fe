import { Backends } from '@deuteron/core/backends';
import {
  bindingOfPort,
  PortStorageHooks,
  type Decision,
  type NewPort,
  type Port,
  type PortPatch,
} from '@deuteron/core/ports';
import { isNetworkDevice, Locks, NetworkPvlanRow, NetworkRow, PortPvlanRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { Features, type Viewer } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { recordLeaving } from './communities.js';
import {
  CommunityOfOtherType,
  CommunityRequired,
  NotAPrivateVlan,
  PortBypassesSwitch,
  PortSecurityRequired,
} from './errors.js';

type Role = Omit<PortPvlanRow, 'port_id'>;
type Asked = Pick<PortPatch, 'pvlan_type' | 'pvlan_community'>;

const asksForRole = ({ pvlan_type, pvlan_community }: Asked) => Boolean(pvlan_type ?? pvlan_community);

/** A port is promiscuous unless it says otherwise, and keeps its community for as long as it keeps its type. */
function roleOf(asked: Asked, before?: Role): Role {
  const pvlan_type = (asked.pvlan_type === undefined ? before?.pvlan_type : asked.pvlan_type) ?? 'promiscuous';
  if (pvlan_type !== 'community') {
    if (asked.pvlan_community) throw new CommunityOfOtherType(pvlan_type);
    return { pvlan_type, pvlan_community: null };
  }
  const pvlan_community = asked.pvlan_community ?? before?.pvlan_community;
  if (!pvlan_community) throw new CommunityRequired();
  return { pvlan_type, pvlan_community };
}

function checkSecurity(port: Pick<PortPatch, 'port_security_enabled' | 'device_owner'>): void {
  if (!port.port_security_enabled && !isNetworkDevice(port.device_owner ?? ''))
    throw new PortSecurityRequired('this port');
}

/** Whoever turns a network's `pvlan` on or off takes the opposing lock, and then looks at its ports. */
async function privateVlansAmong(tx: Transaction, ports: readonly { network_id: string }[]): Promise<Set<string>> {
  const network_id = [...new Set(ports.map((port) => port.network_id))];
  const rows = await tx.lock(Locks.reference(NetworkRow, network_id), () =>
    tx.find(NetworkPvlanRow, { network_id, pvlan: true }),
  );
  return new Set(rows.map((row) => row.network_id));
}

@Injectable()
export class PvlanPortHooks extends PortStorageHooks {
  /** The roles of the new ports that have one, from their check until they are stored. */
  readonly #roles = new WeakMap<NewPort, Role>();

  constructor(
    private readonly features: Features,
    private readonly backends: Backends,
  ) {
    super();
  }

  override async beforeInsert(
    tx: Transaction,
    _: Viewer,
    ports: readonly NewPort[],
    decisions: readonly Decision[],
  ): Promise<void> {
    if (!this.features.has('pvlan')) return;
    const privateVlans = await privateVlansAmong(tx, ports);
    for (const [index, port] of ports.entries()) {
      if (privateVlans.has(port.network_id)) {
        checkSecurity(port);
        const role = roleOf(port);
        this.#checkEnforced(role, port['binding:vnic_type'] ?? 'normal', decisions[index]?.bound);
        this.#roles.set(port, role);
      } else if (asksForRole(port)) throw new NotAPrivateVlan(port.network_id);
    }
  }

  override async afterInsert(tx: Transaction, ports: readonly (NewPort & { id: string })[]): Promise<void> {
    const rows = ports.flatMap((port) => {
      const role = this.#roles.get(port);
      return role ? { port_id: port.id, ...role } : [];
    });
    await tx.insert(PortPvlanRow, rows);
  }

  override async afterUpdate(
    tx: Transaction,
    _: Viewer,
    port: Port,
    patch: PortPatch,
    decision?: Decision,
  ): Promise<void> {
    const changesRole = patch.pvlan_type !== undefined || patch.pvlan_community !== undefined;
    const after = { ...port, ...patch };
    const mayLoseSecurity = !after.port_security_enabled && (port.port_security_enabled || 'device_owner' in patch);
    const movesRole = decision !== undefined && port.pvlan_type !== null;
    if (!this.features.has('pvlan') || !(changesRole || mayLoseSecurity || movesRole)) return;

    if ((await privateVlansAmong(tx, [port])).size === 0) {
      if (asksForRole(patch)) throw new NotAPrivateVlan(port.network_id);
      return;
    }
    checkSecurity(after);
    // The network may have been turned off and on since the port was read.
    const { before } = await allNamed({
      before: tx.findOne(PortPvlanRow, { port_id: port.id }),
      left: changesRole && recordLeaving(tx, [port.id]),
    });
    const role = roleOf(patch, before);
    this.#checkEnforced(role, after['binding:vnic_type'], decision ? decision.bound : bindingOfPort(port));
    if (changesRole) await tx.upsert(PortPvlanRow, [{ port_id: port.id, ...role }]);
  }

  override async beforeRemove(tx: Transaction, ids: readonly string[]): Promise<void> {
    if (this.features.has('pvlan')) await recordLeaving(tx, ids);
  }

  /** A bare-metal node is on its physical network whether or not a driver has bound its port. */
  #checkEnforced({ pvlan_type }: Role, vnicType: string, binding?: Parameters<Backends['boundDriverOf']>[0]): void {
    if (pvlan_type === 'promiscuous') return;
    const driver = binding && this.backends.boundDriverOf(binding);
    if (vnicType === 'baremetal' || (driver && !driver.aliases?.includes('pvlan')))
      throw new PortBypassesSwitch(pvlan_type, vnicType);
  }
}
