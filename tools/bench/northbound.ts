import { ExternalId, NORTHBOUND, routerName, routerPortName, switchName } from '@deuteron/ovn-schema';
import { OvsdbClient, type ClientOptions } from '@deuteron/platform/ovsdb';
import { messageOf } from '@deuteron/platform/runtime';

const CONNECT_MS = 10_000;

export function clientOptions(endpoint: string): ClientOptions {
  return { endpoints: [endpoint], leaderOnly: false, silenceMs: 30_000, transactionMs: 30_000 };
}

const MONITOR = {
  Logical_Switch: { columns: ['name'] },
  Logical_Switch_Port: { columns: ['name', 'options', 'up'] },
  Logical_Router: { columns: ['name'] },
  Logical_Router_Port: { columns: ['name'] },
  DHCP_Options: { columns: ['external_ids'] },
  ACL: { columns: ['external_ids'] },
  NAT: { columns: ['external_ids'] },
} as const;

const open = (endpoint: string) => new OvsdbClient(NORTHBOUND, MONITOR, clientOptions(endpoint));
type Client = ReturnType<typeof open>;

/** For each kind of write, whether the replica shows it for the object of that id. */
function evidenceIn(client: Client) {
  const name = (row: { name: string }) => row.name;
  const key = (key: string) => (row: { external_ids: Readonly<Record<string, string>> }) => row.external_ids[key];
  const switches = client.table('Logical_Switch').index(name);
  const ports = client.table('Logical_Switch_Port').index(name);
  const routers = client.table('Logical_Router').index(name);
  const routerPorts = client.table('Logical_Router_Port').index(name);
  const subnets = client.table('DHCP_Options').index(key('subnet_id'));
  const rules = client.table('ACL').index(key(ExternalId.securityGroupRuleId));
  const floatingIps = client.table('NAT').index(key(ExternalId.fipId));
  return {
    network: (id: string) => switches.has(switchName(id)),
    subnet: (id: string) => subnets.has(id),
    port: (id: string) => ports.has(id),
    'deletion of port': (id: string) => !ports.has(id),
    'binding of port': (id: string) => Boolean(ports.first(id)?.options['requested-chassis']),
    router: (id: string) => routers.has(routerName(id)),
    'router interface': (id: string) => routerPorts.has(routerPortName(id)),
    rule: (id: string) => rules.has(id),
    'floating IP': (id: string) => floatingIps.has(id),
  };
}

export type Write = keyof ReturnType<typeof evidenceIn>;

export interface Audit {
  checked: number;
  missing: string[];
}

/** Watches OVN's Northbound database for what the API cannot show. */
export class Northbound implements AsyncDisposable {
  private readonly evidence;
  private audit: Audit = { checked: 0, missing: [] };
  private readonly pending = new Set<Promise<unknown>>();

  private constructor(private readonly client: Client) {
    this.evidence = evidenceIn(client);
  }

  static async connect(endpoint: string): Promise<Northbound> {
    return new Northbound(await connected(open(endpoint)));
  }

  /** Checks, without holding up the caller, a write that the API has just acknowledged. */
  expect(write: Write, id: string): void {
    const { audit } = this;
    const shows = () => this.evidence[write](id);
    audit.checked++;
    // An absence proves nothing until the copy has caught up.
    if (write !== 'deletion of port' && shows()) return;
    // Our copy may lag. An empty transaction is answered after every earlier update, and grants no more time than that.
    const check = this.client
      .transact([])
      .then(() => shows() || audit.missing.push(`${write} ${id}`))
      .catch((error: unknown) => audit.missing.push(`${write} ${id} (${messageOf(error)})`))
      .finally(() => this.pending.delete(check));
    this.pending.add(check);
  }

  /** Call before removing what was written. */
  async settle(): Promise<void> {
    await Promise.all(this.pending);
  }

  /** The findings since the last call. */
  async takeAudit(): Promise<Audit> {
    await this.settle();
    const { audit } = this;
    this.audit = { checked: 0, missing: [] };
    return audit;
  }

  /** Returns the function that unsubscribes. */
  onPortUp(listener: (id: string) => void): () => void {
    return this.client.table('Logical_Switch_Port').onChange(({ old, row }) => {
      if (row?.up && !old?.up) listener(row.name);
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.client.stop();
  }
}

export async function connected<C extends Pick<Client, 'whenReady' | 'stop'> & { start(): unknown }>(
  client: C,
): Promise<C> {
  client.start();
  await client.whenReady(CONNECT_MS).catch(async (error: unknown) => {
    await client.stop();
    throw error;
  });
  return client;
}
