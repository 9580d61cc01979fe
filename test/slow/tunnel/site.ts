import { eventually, type Fabric, type TestCloud, type User } from '@deuteron/testing';

/** In each node's own /run, since the path of a test's folder can be too long for a socket. */
export const AGENT_FOLDER = '/run/ipsec';

/** A project with a router, a VPN service, and a server on 10.N.0.0/24. */
export class Site {
  user: User;
  router;
  subnet;
  service;
  vm;
  address: string;
  readonly #cloud: TestCloud;
  readonly #fabric: Fabric;

  constructor(cloud: TestCloud, fabric: Fabric) {
    this.#cloud = cloud;
    this.#fabric = fabric;
  }

  get namespace(): string {
    return `qvpn-${this.router.id}`;
  }

  async build(number: number, outside: { id: string }): Promise<this> {
    const user = (this.user = this.#cloud.member());
    this.subnet = (await user.networkWithSubnet({ cidr: `10.${number}.0.0/24` })).subnet;
    this.router = await user.routers.create({ external_gateway_info: { network_id: outside.id } });
    await user.routers.act(this.router, 'add_router_interface', { subnet_id: this.subnet.id });
    this.service = await user.vpnServices.create({ router_id: this.router.id });
    return this;
  }

  async boot(host: string): Promise<void> {
    const group = await this.user.securityGroups.create();
    await this.user.securityGroupRules.create({ security_group_id: group.id, direction: 'ingress' });
    const port = await this.user.portOn({ id: this.subnet.network_id }, { security_groups: [group.id] });
    this.address = port.fixed_ips[0].ip_address;
    this.vm = await this.#fabric.boot(port, host);
    await this.vm.listen(80);
  }

  /** This end of a connection with a site, or with anything that has `service` and `subnet`. */
  async connect(peer, { ike = {}, address = peer.service.external_v4_ip, ...attributes } = {}) {
    const { user } = this;
    const [ikePolicy, ipsecPolicy, local, remote] = await Promise.all([
      user.ikePolicies.create({ ike_version: 'v2', pfs: 'group14', ...ike }),
      user.ipsecPolicies.create({ pfs: 'group14' }),
      user.endpointGroups.create({ type: 'subnet', endpoints: [this.subnet.id] }),
      user.endpointGroups.create({ type: 'cidr', endpoints: [peer.subnet.cidr] }),
    ]);
    return user.siteConnections.create({
      vpnservice_id: this.service.id,
      ikepolicy_id: ikePolicy.id,
      ipsecpolicy_id: ipsecPolicy.id,
      local_ep_group_id: local.id,
      peer_ep_group_id: remote.id,
      peer_address: address,
      peer_id: address,
      ...attributes,
    });
  }

  async until(connection, status: string, reason = /^/): Promise<void> {
    await eventually(
      async () => {
        const [failure] = await this.#cloud.sql(
          'SELECT reason FROM deuteron_tunnel_failures WHERE connection_id = ?',
          connection.id,
        );
        const shown = {
          status: (await this.user.siteConnections.show(connection)).status,
          reason: failure?.reason ?? '',
        };
        expect(shown).toEqual({ status, reason: expect.stringMatching(reason) });
      },
      { timeoutMs: 60_000 },
    );
  }

  async host(): Promise<string> {
    const { body } = await this.#cloud.admin().request('GET', `routers/${this.router.id}/vpn-agents`);
    return body.agents[0]?.host;
  }

  /** The CHILD_SAs of a connection, as strongSwan's own tool lists them. */
  async sasOf(connection) {
    const { machine } = this.#fabric.node(await this.host());
    const uri = `unix://${AGENT_FOLDER}/${this.router.id}/run/charon.vici`;
    const listing = await machine.run('swanctl', '--list-sas', '--uri', uri);
    const child =
      /^ +(\S+)_\w+: #\d+.* INSTALLED, .*ESP:.*\n.*\n +in +(\w+),.* (\d+) packets.*\n +out +\w+,.* (\d+) packets/gm;
    return [...listing.matchAll(child)]
      .filter(([, id]) => id === connection.id)
      .map(([, , spi, received, sent]) => ({ spi, received: Number(received), sent: Number(sent) }));
  }

  async spisOf(connection): Promise<string[]> {
    return (await this.sasOf(connection)).map(({ spi }) => spi);
  }

  /** What runs in its namespace on a node. */
  async processes(host: string): Promise<number[]> {
    const pids = await this.#fabric.node(host).machine.run('ip', 'netns', 'pids', this.namespace);
    return pids.split('\n').filter(Boolean).map(Number);
  }
}
