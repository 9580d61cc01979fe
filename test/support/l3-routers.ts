import type { TestSystem } from '@deuteron/testing';
import { attach } from './routers.ts';

/** A member's 10.0.0.0/24 behind a router with a gateway, in a mode that only an administrator may choose. */
export async function routedByAgents(system: TestSystem, outside: { id: string }, mode: object = {}) {
  const alice = system.member('alice');
  const [{ network, subnet }, router] = await Promise.all([
    alice.networkWithSubnet({ enable_dhcp: false }),
    system
      .admin()
      .routers.create({ project_id: alice.projectId, external_gateway_info: { network_id: outside.id }, ...mode }),
  ]);
  await attach(alice, router, { subnet_id: subnet.id });
  const serverOn = async (host: string, attributes = {}) => system.bind(await alice.portOn(network, attributes), host);
  const floatingIp = (attributes = {}) => alice.floatingIps.create({ floating_network_id: outside.id, ...attributes });

  async function vpnConnection(attributes = {}) {
    const [service, ike, ipsec] = await Promise.all([
      alice.vpnServices.create({ router_id: router.id, subnet_id: subnet.id }),
      alice.ikePolicies.create(),
      alice.ipsecPolicies.create(),
    ]);
    const connection = await alice.siteConnections.create({
      vpnservice_id: service.id,
      ikepolicy_id: ike.id,
      ipsecpolicy_id: ipsec.id,
      peer_address: '203.0.113.9',
      peer_id: '203.0.113.9',
      peer_cidrs: ['10.9.0.0/24'],
      psk: 'secret',
      ...attributes,
    });
    return { service, connection };
  }

  return { alice, network, subnet, router, serverOn, floatingIp, vpnConnection };
}
