import { DHCP_AGENT } from '@deuteron/bus';
import { AgentOptions, NetworkRow, reportedWithin, selectFrom, SubnetRow } from '@deuteron/model';
import { Database } from '@deuteron/platform/database';
import { RpcClient, type RequestTo } from '@deuteron/platform/messaging';
import { BoolOption, Config, Section } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { AgentNotifier, type Changes } from '../changes.js';
import { DhcpScheduler } from './dhcp-scheduler.js';

@Section('DEFAULT')
export class DhcpCastOptions {
  @BoolOption("Tell Neutron's DHCP agents of changes to their networks.")
  dhcp_agent_notification = true;
}

/** An agent works on the lowest first. */
const PRIORITY = {
  network_create_end: 0,
  network_update_end: 1,
  network_delete_end: 2,
  subnet_update_end: 3,
  port_update_end: 6,
  port_delete_end: 6,
};

type Cast = RequestTo<typeof DHCP_AGENT> & { readonly network_id: string };

/** On `subnet_update_end` an agent reads the whole network again. `network_update_end` restarts or stops its dnsmasq. */
function castsAbout({ id: network_id, admin_state_up }: NetworkRow, reshaped: boolean): Cast[] {
  const restart: Cast = {
    network_id,
    method: 'network_update_end',
    args: { payload: { network: { id: network_id, admin_state_up }, priority: PRIORITY.network_update_end } },
  };
  const reread: Cast = {
    network_id,
    method: 'subnet_update_end',
    args: { payload: { subnet: { network_id }, priority: PRIORITY.subnet_update_end } },
  };
  if (!admin_state_up) return [restart];
  return reshaped ? [restart, reread] : [reread];
}

const hostingOf = (networkIds: string[]) =>
  selectFrom('networkdhcpagentbindings')
    .innerJoin('agents', 'agents.id', 'dhcp_agent_id')
    .select(['network_id', 'host'])
    .where('network_id', 'in', networkIds);

@Injectable()
export class DhcpCasts extends AgentNotifier {
  readonly #enabled: boolean;
  readonly #downTime: number;

  constructor(
    private readonly db: Database,
    private readonly rpc: RpcClient,
    private readonly scheduler: DhcpScheduler,
    config: Config,
  ) {
    super();
    this.#enabled = config.get(DhcpCastOptions).dhcp_agent_notification;
    this.#downTime = config.get(AgentOptions).agent_down_time;
  }

  askToSynchronise({ host, admin_state_up }: { host: string; admin_state_up: boolean }): Promise<void> {
    return this.rpc.cast({ ...DHCP_AGENT, server: host }, 'agent_updated', { payload: { admin_state_up } });
  }

  async notify(changes: Changes): Promise<void> {
    if (!this.#enabled) return;
    await this.#tellOfHosting(changes);
    const subnets = await this.db.autocommit((session) => session.find(SubnetRow, { id: changes.idsOf('subnet') }));
    const ofSubnets = subnets.map(({ network_id }) => network_id);
    await this.scheduler.schedule(ofSubnets);
    const named = [...changes.idsOf('network'), ...ofSubnets];
    const networks = await this.db.autocommit((session) => session.find(NetworkRow, { id: named }));
    const reshaped = changes.idsWithDependents('network');
    const ports = await changes.ports();
    const created = ports.filter(({ revision_number }) => revision_number === 1);
    await this.scheduler.replenish(created.map(({ network_id }) => network_id));
    await this.#send([
      ...networks.flatMap((network) => castsAbout(network, reshaped.includes(network.id))),
      ...changes.deletedPorts.map(({ deleted_port: port_id, network_id }): Cast => ({
        network_id,
        method: 'port_delete_end',
        args: { payload: { port_id, network_id, fixed_ips: [], priority: PRIORITY.port_delete_end } },
      })),
      ...ports.map((port): Cast => ({
        network_id: port.network_id,
        method: 'port_update_end',
        args: { payload: { port, priority: PRIORITY.port_update_end } },
      })),
    ]);
    // A deleted network's bindings went with it, so every agent is told.
    for (const network_id of new Set(named).difference(new Set(networks.map(({ id }) => id)))) {
      const payload = { network_id, priority: PRIORITY.network_delete_end };
      await this.rpc.cast({ ...DHCP_AGENT, fanout: true }, 'network_delete_end', { payload });
    }
  }

  async #tellOfHosting(changes: Changes): Promise<void> {
    const events = changes.events('dhcp_hosting');
    if (events.length === 0) return;
    const rows = await this.db.autocommit((session) => session.rows(hostingOf(events.map(({ about }) => about))));
    const hosted = new Set(rows.map(({ network_id, host }) => `${network_id} ${host}`));
    for (const { about: network_id, host } of events) {
      const agent = { ...DHCP_AGENT, server: host };
      if (hosted.has(`${network_id} ${host}`)) {
        const payload = { network: { id: network_id }, priority: PRIORITY.network_create_end };
        await this.rpc.cast(agent, 'network_create_end', { payload });
      } else {
        const payload = { network_id, priority: PRIORITY.network_delete_end };
        await this.rpc.cast(agent, 'network_delete_end', { payload });
      }
    }
  }

  /** Nothing is queued for an agent that is long silent: it reads everything when it comes back. */
  async #send(casts: readonly Cast[]): Promise<void> {
    if (casts.length === 0) return;
    const rows = await this.db.autocommit((session) =>
      session.rows(
        hostingOf(casts.map(({ network_id }) => network_id))
          .where('admin_state_up', '=', true)
          .where(reportedWithin(2 * this.#downTime)),
      ),
    );
    const hostsOf = Map.groupBy(rows, (row) => row.network_id);
    for (const { network_id, method, args } of casts) {
      const hosts = hostsOf.get(network_id) ?? [];
      await Promise.all(hosts.map(({ host }) => this.rpc.cast({ ...DHCP_AGENT, server: host }, method, args)));
    }
  }
}
