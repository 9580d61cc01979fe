import { SubnetPools, type SubnetPool } from '@deuteron/core/addressing';
import { NetworkLifecycle, SubnetLifecycle } from '@deuteron/core/ml2';
import { Quotas } from '@deuteron/core/quotas';
import { EXTERNAL, ownOrGranted, SHARED } from '@deuteron/core/resources';
import { AutoAllocatedTopologyRow, Locks, NetworkRbacRow, NetworkRow, RouterRow, selectFrom } from '@deuteron/model';
import { anyOf, STRAIGHT_JOIN, type Session, type Transaction } from '@deuteron/platform/database';
import { ApiError, apiError, type Caller } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { RouterLifecycle, routerPortsOf, Routers } from '@deuteron/plugins/router';
import { Injectable } from '@nestjs/common';

const AutoAllocationFailure = apiError(
  409,
  'AutoAllocationFailure',
  (reason: string) => `No network can be allocated automatically. ${reason}`,
);

interface Requirements {
  readonly externalNetworkId: string;
  readonly pools: readonly SubnetPool[];
}

/** A network, a subnet from each default pool and a router to the default external network, once for each project. */
@Injectable()
export class Topologies {
  constructor(
    private readonly networks: NetworkLifecycle,
    private readonly subnets: SubnetLifecycle,
    private readonly pools: SubnetPools,
    private readonly routers: Routers,
    private readonly routerLifecycle: RouterLifecycle,
    private readonly quotas: Quotas,
  ) {}

  find(session: Session, project_id: string): Promise<AutoAllocatedTopologyRow | undefined> {
    return session.findOne(AutoAllocatedTopologyRow, { project_id });
  }

  async requirements(session: Session, caller: Caller): Promise<Requirements> {
    const { external, ipv4, ipv6 } = await allNamed({
      external: session.row(
        selectFrom('externalnetworks')
          .modifyFront(STRAIGHT_JOIN)
          .innerJoin('networks as t', 't.id', 'network_id')
          .select('t.id')
          .where('is_default', '=', true)
          .$if(!caller.seesAllProjects, (query) =>
            query.where(anyOf(ownOrGranted(NetworkRbacRow, [SHARED, EXTERNAL])(caller))),
          ),
      ),
      ipv4: this.pools.findDefault(session, caller, 4),
      ipv6: this.pools.findDefault(session, caller, 6),
    });
    const pools = [ipv4, ipv6].filter((pool) => pool !== undefined);
    if (!external) throw new AutoAllocationFailure('An administrator must set is_default on an external network.');
    if (pools.length === 0)
      throw new AutoAllocationFailure('An administrator must set is_default on a shared subnet pool.');
    return { externalNetworkId: external.id, pools };
  }

  /** Of concurrent calls, one builds and the others get what it built. */
  async ensure(tx: Transaction, caller: Caller, project_id: string): Promise<{ network_id: string; built: boolean }> {
    const present = await this.#lock(tx, project_id);
    if (present) return { network_id: present.network_id, built: false };
    const requirements = await this.requirements(tx, caller);
    try {
      return { network_id: await this.#build(tx, caller, project_id, requirements), built: true };
    } catch (error) {
      // The request itself was sound, whatever the cloud's defaults made of it.
      throw error instanceof ApiError && error.type !== 'OverQuota' ? new AutoAllocationFailure(error.message) : error;
    }
  }

  async remove(tx: Transaction, caller: Caller, project_id: string): Promise<void> {
    const topology = await this.#lock(tx, project_id);
    if (!topology) return;
    const { network_id, router_id } = topology;
    if (router_id !== null) {
      const router = { id: router_id, project_id };
      const routerPorts = await tx.lock(Locks.revise(RouterRow, [router_id]), () => routerPortsOf(tx, router_id));
      for (const routerPort of routerPorts.filter((each) => each.network_id === network_id))
        await this.routerLifecycle.removeInterface(tx, caller, router, { port_id: routerPort.id });
      await this.routerLifecycle.delete(tx, caller, router);
    }
    await tx.lock(Locks.revise(NetworkRow, [network_id]));
    await this.networks.delete(tx, caller, network_id);
  }

  #lock(tx: Transaction, project_id: string): Promise<AutoAllocatedTopologyRow | undefined> {
    return tx.lock(Locks.named(`topology ${project_id}`), () => this.find(tx, project_id));
  }

  async #build(
    tx: Transaction,
    caller: Caller,
    project_id: string,
    { externalNetworkId, pools }: Requirements,
  ): Promise<string> {
    await this.quotas.admit(tx, 'network', [project_id]);
    await this.quotas.admit(tx, 'router', [project_id]);
    const network_id = await this.networks.create(tx, { project_id, name: 'auto_allocated_network' });
    const subnetIds = await this.subnets.create(
      tx,
      caller,
      pools.map(({ id, ip_version }) => ({
        project_id,
        network_id,
        ip_version,
        subnetpool_id: id,
        name: `auto_allocated_subnet_v${ip_version}`,
      })),
    );
    const router_id = await this.routers.create(tx, caller, {
      project_id,
      name: 'auto_allocated_router',
      external_gateway_info: { network_id: externalNetworkId },
    });
    for (const subnet_id of subnetIds)
      await this.routerLifecycle.addInterface(tx, caller, { id: router_id, project_id }, { subnet_id });
    await tx.insert(AutoAllocatedTopologyRow, [{ project_id, network_id, router_id }]);
    return network_id;
  }
}
