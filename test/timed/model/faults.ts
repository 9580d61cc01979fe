// What goes wrong. A fault runs `meanwhile` while its part is away, and resolves when the part is back.
import { startAll, type TestCloud } from '@deuteron/testing';
import { HOSTS } from './play.ts';
import type { Random } from './random.ts';

export interface Fault {
  name: string;
  strike(meanwhile: () => Promise<unknown>): Promise<unknown>;
}

/** Tables whose rows can be destroyed by themselves, with nothing else referring to them strongly. */
const ROOTS = ['Logical_Switch', 'Logical_Router', 'Port_Group', 'Address_Set', 'DHCP_Options', 'Load_Balancer', 'DNS'];

function breaking(part, ways: string[], random: Random, name = part.name): Fault {
  const way = random.oneOf(ways);
  return { name: `${name} ${way}`, strike: (meanwhile) => part[way](meanwhile) };
}

export function chooseFault(cloud: TestCloud, random: Random): Fault {
  const harsh = ['whileKilled', 'whilePaused'];
  const any = [...harsh, 'whileStopped'];
  const { northbound, southbound, northd, mariadb, rabbitmq } = cloud.servers;
  const choices: (() => Fault)[] = [
    () => breaking(northbound, any, random),
    () => breaking(random.oneOf([southbound, southbound, northd]), harsh, random),
    () => breaking(cloud.chassis(random.oneOf(HOSTS)).controller, harsh, random),
    () => breaking(random.oneOf(cloud.services), any, random),
    () => breaking(cloud.service(random.oneOf(['api-gateway', 'ovn-translator', 'port-status'])), harsh, random),
    () => breaking(cloud.nova, ['whileStopped', 'whilePaused'], random, 'Nova'),
    () => ({
      name: 'all services are killed',
      async strike(meanwhile) {
        await Promise.all(cloud.services.map((service) => service.kill()));
        await meanwhile().finally(() => startAll(cloud.services));
      },
    }),
    () => {
      const table = random.oneOf(ROOTS);
      return {
        name: `someone empties ${table}`,
        strike: (meanwhile) => Promise.all([cloud.nbctl('--all', 'destroy', table), meanwhile()]),
      };
    },
  ];
  if (mariadb) choices.push(() => breaking(mariadb, harsh, random));
  if (rabbitmq) choices.push(() => breaking(rabbitmq, ['whilePaused', 'whilePaused', 'whileKilled'], random));
  return random.oneOf(choices)();
}
