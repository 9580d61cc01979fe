import { Catalog } from '@deuteron/backends/ovn/engine';
import { externalPorts, portBehindRouter } from './chassis/external-ports.js';
import { cloud } from './cloud.js';
import { dns, networkWithDns, portWithName } from './dns/dns.js';
import { floatingIp, portWithFloatingIp } from './floating-ips/floating-ip.js';
import { acceptedLogs, cloudWideDropLogs, droppedLogs } from './logging/acls.js';
import { logging } from './logging/meters.js';
import { network } from './networks/network.js';
import { port } from './ports/port.js';
import { portWithQos } from './qos/ports.js';
import { floatingIpWithQos, routerWithQos } from './qos/routing.js';
import { portOfRouter, router } from './routers/router.js';
import { gatewayBfd } from './routers/routes.js';
import { addressGroup } from './security/address-groups.js';
import { securityGroup, securityGroupRule } from './security/groups.js';
import { subnet } from './subnets/subnet.js';

/** Every kind of key, with its extensions. A full repair goes in this order, so a kind follows those that it refers to. */
export const CATALOG = new Catalog([
  logging,
  cloud.with(cloudWideDropLogs),
  network.with(networkWithDns),
  externalPorts,
  subnet,
  addressGroup,
  securityGroup.with(droppedLogs),
  securityGroupRule.with(acceptedLogs),
  port.with(portOfRouter, portWithFloatingIp, portBehindRouter, portWithQos, portWithName),
  dns,
  gatewayBfd,
  router.with(routerWithQos),
  floatingIp.with(floatingIpWithQos),
]);
