import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Cloud } from '../../cloud/cloud.ts';
import { freePort, LOOPBACK } from '../../cloud/wait.ts';
import { HOST } from '../population.js';

/** A stand-in for Nova that accepts every external event, and counts them. */
export async function startNova(stack: AsyncDisposableStack) {
  const port = await freePort();
  const nova = { url: `http://${LOOPBACK}:${port}/v2.1`, events: 0 };
  const server = createServer((request, response) => {
    const accept = async () => {
      const { events } = (await json(request)) as { events: object[] };
      nova.events += events.length;
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify({ events: events.map((event) => ({ status: 'completed', ...event, code: 200 })) }));
    };
    accept().catch(() => response.writeHead(400).end());
  });
  await once(server.listen(port, LOOPBACK), 'listening');
  stack.defer(() => server.close().closeAllConnections());
  return nova;
}

export const VPN_AGENT = crypto.randomUUID();

/** Writes a VPN agent's heartbeat, so that VPN services can be scheduled. No agent runs their tunnels. */
export async function beatAsVpnAgent(cloud: Cloud): Promise<void> {
  const ping = (await cloud.ovn.sbctl('get', 'SB_Global', '.', 'nb_cfg')).trim();
  const keys = [`"neutron:ovn-vpnagent-id"="${VPN_AGENT}"`, `"neutron:ovn-vpnagent-sb-cfg"="${ping}"`];
  await cloud.ovn.sbctl(
    'set',
    'Chassis_Private',
    cloud.host(HOST).systemId,
    ...keys.map((key) => `external_ids:${key}`),
  );
}
