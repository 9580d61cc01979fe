import { Catalog } from '@deuteron/ovn/engine';
import { externalPorts } from './chassis/external-ports.js';
import { cloud } from './cloud.js';
import { network } from './networks/network.js';
import { port } from './ports/port.js';
import { addressGroup } from './security/address-groups.js';
import { securityGroup, securityGroupRule } from './security/groups.js';
import { subnet } from './subnets/subnet.js';

/** Every kind of key, with its extensions. A full repair goes in this order, so a kind follows those that it refers to. */
export const CATALOG = new Catalog([
  cloud,
  network,
  externalPorts,
  subnet,
  addressGroup,
  securityGroup,
  securityGroupRule,
  port,
]);
