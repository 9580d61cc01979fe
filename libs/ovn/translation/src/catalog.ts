import { Catalog } from '@deuteron/ovn/engine';
import { externalPorts } from './chassis/external-ports.js';
import { cloud } from './cloud.js';
import { acceptedLogs, cloudWideDropLogs, droppedLogs } from './logging/acls.js';
import { logging } from './logging/meters.js';
import { network } from './networks/network.js';
import { port } from './ports/port.js';
import { addressGroup } from './security/address-groups.js';
import { securityGroup, securityGroupRule } from './security/groups.js';
import { subnet } from './subnets/subnet.js';

/** Every kind of key, with its extensions. A full repair goes in this order, so a kind follows those that it refers to. */
export const CATALOG = new Catalog([
  logging,
  cloud.with(cloudWideDropLogs),
  network,
  externalPorts,
  subnet,
  addressGroup,
  securityGroup.with(droppedLogs),
  securityGroupRule.with(acceptedLogs),
  port,
]);
