/** The VPN resources as the gateway serves them: it reads them itself, and hands their writes to `vpnaas`. */
import { HandlesResource, type Caller, type CheckedWrite, type ResourceDefinition } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { siteConnections } from '../connections/connection.resource.js';
import { endpointGroups } from '../endpoint-groups/endpoint-group.resource.js';
import { ikePolicies, ipsecPolicies } from '../policies/policy.resource.js';
import { readConnections, readEndpointGroups, readIkePolicies, readIpsecPolicies, readServices } from '../readers.js';
import { vpnServices } from '../services/service.resource.js';
import { VpnaasClient } from './vpnaas-client.js';

@Injectable()
abstract class Delegating {
  abstract readonly definition: ResourceDefinition;

  constructor(private readonly vpnaas: VpnaasClient) {}

  delegate(caller: Caller, write: CheckedWrite): Promise<unknown> {
    return this.vpnaas.write(caller, this.definition.plural, write);
  }
}

@HandlesResource()
class IkePoliciesHandler extends Delegating {
  readonly definition = ikePolicies;
  readonly read = readIkePolicies;
}

@HandlesResource()
class IpsecPoliciesHandler extends Delegating {
  readonly definition = ipsecPolicies;
  readonly read = readIpsecPolicies;
}

@HandlesResource()
class EndpointGroupsHandler extends Delegating {
  readonly definition = endpointGroups;
  readonly read = readEndpointGroups;
}

@HandlesResource()
class VpnServicesHandler extends Delegating {
  readonly definition = vpnServices;
  readonly read = readServices;
}

@HandlesResource()
class SiteConnectionsHandler extends Delegating {
  readonly definition = siteConnections;
  readonly read = readConnections;
}

export const HANDLERS = [
  IkePoliciesHandler,
  IpsecPoliciesHandler,
  EndpointGroupsHandler,
  VpnServicesHandler,
  SiteConnectionsHandler,
];
