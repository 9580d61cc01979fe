import { Client } from './api.ts';

export interface Account {
  name: string;
  userId: string;
  projectId: string;
  token: string;
}

/** Someone who holds a token, with the API's collections at hand. */
export class User extends Client {
  readonly name: string;
  readonly userId: string;
  readonly projectId: string;
  readonly token: string;

  readonly addressGroups = this.collection('address-groups');
  readonly addressScopes = this.collection('address-scopes');
  readonly agents = this.collection('agents');
  readonly availabilityZones = this.collection('availability_zones');
  readonly defaultSecurityGroupRules = this.collection('default-security-group-rules');
  readonly endpointGroups = this.collection('vpn/endpoint-groups');
  readonly extensions = this.collection('extensions');
  readonly tapFlows = this.collection('taas/tap_flows');
  readonly tapMirrors = this.collection('taas/tap_mirrors');
  readonly tapServices = this.collection('taas/tap_services');
  readonly meteringLabels = this.collection('metering/metering-labels');
  readonly meteringRules = this.collection('metering/metering-label-rules');
  readonly firewallGroups = this.collection('fwaas/firewall_groups');
  readonly firewallPolicies = this.collection('fwaas/firewall_policies');
  readonly firewallRules = this.collection('fwaas/firewall_rules');
  readonly flavors = this.collection('flavors');
  readonly floatingIps = this.collection('floatingips');
  readonly ikePolicies = this.collection('vpn/ikepolicies');
  readonly ipAvailabilities = this.collection('network-ip-availabilities');
  readonly ipsecPolicies = this.collection('vpn/ipsecpolicies');
  readonly logs = this.collection('log/logs');
  readonly networks = this.collection('networks');
  readonly ports = this.collection('ports');
  readonly qosPolicies = this.collection('qos/policies');
  readonly quotas = this.collection('quotas');
  readonly rbacPolicies = this.collection('rbac-policies');
  readonly routers = this.collection('routers');
  readonly securityGroupRules = this.collection('security-group-rules');
  readonly securityGroups = this.collection('security-groups');
  readonly segmentRanges = this.collection('network-segment-ranges');
  readonly segments = this.collection('segments');
  readonly serviceProfiles = this.collection('service_profiles');
  readonly siteConnections = this.collection('vpn/ipsec-site-connections');
  readonly subnetPools = this.collection('subnetpools');
  readonly subnets = this.collection('subnets');
  readonly trunks = this.collection('trunks');
  readonly vpnServices = this.collection('vpn/vpnservices');

  constructor(origin: string, account: Account, headers: Record<string, string> = {}) {
    super(origin, { 'x-auth-token': account.token, ...headers });
    this.name = account.name;
    this.userId = account.userId;
    this.projectId = account.projectId;
    this.token = account.token;
  }

  /** The same user at another gateway. */
  via(gateway: { url: string }): User {
    return new User(gateway.url, this, this.headers);
  }

  withHeaders(headers: Record<string, string>): User {
    return new User(this.origin, this, { ...this.headers, ...headers });
  }

  /** The same user, on whose behalf a service makes the requests. */
  through(service: User): User {
    return this.withHeaders({ 'x-service-token': service.token });
  }

  /** A network with one subnet, 10.0.0.0/24 unless the subnet's attributes say otherwise. */
  async networkWithSubnet(subnetAttributes: { cidr?: string } & object = {}, networkAttributes: object = {}) {
    const network = await this.networks.create(networkAttributes);
    const { cidr = '10.0.0.0/24' } = subnetAttributes;
    const ip_version = cidr.includes(':') ? 6 : 4;
    const subnet = await this.subnets.create({ network_id: network.id, cidr, ip_version, ...subnetAttributes });
    return { network, subnet };
  }

  portOn(network: { id: string }, attributes: object = {}) {
    return this.ports.create({ network_id: network.id, ...attributes });
  }
}
