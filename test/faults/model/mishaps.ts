// What goes wrong. A mishap runs `meanwhile` while its part is away, and resolves when the part is back.
import { startAll, type TestCloud } from '@deuteron/testing';
import type { Dice } from './dice.ts';
import { HOSTS } from './play.ts';

export interface Mishap {
  name: string;
  strike(meanwhile: () => Promise<unknown>): Promise<unknown>;
}

/** Tables whose rows can be destroyed by themselves, with nothing else referring to them strongly. */
const ROOTS = ['Logical_Switch', 'Logical_Router', 'Port_Group', 'Address_Set', 'DHCP_Options', 'Load_Balancer', 'DNS'];

function breaking(part, ways: string[], dice: Dice, name = part.name): Mishap {
  const way = dice.oneOf(ways);
  return { name: `${name} ${way}`, strike: (meanwhile) => part[way](meanwhile) };
}

export function chooseMishap(cloud: TestCloud, dice: Dice): Mishap {
  const harsh = ['whileKilled', 'whilePaused'];
  const any = [...harsh, 'whileStopped'];
  const { northbound, southbound, northd, mariadb, rabbitmq } = cloud.servers;
  const choices: (() => Mishap)[] = [
    () => breaking(northbound, any, dice),
    () => breaking(dice.oneOf([southbound, southbound, northd]), harsh, dice),
    () => breaking(cloud.chassis(dice.oneOf(HOSTS)).controller, harsh, dice),
    () => breaking(dice.oneOf(cloud.services), any, dice),
    () => breaking(cloud.service(dice.oneOf(['api-gateway', 'ovn-translator', 'port-status'])), harsh, dice),
    () => breaking(cloud.nova, ['whileStopped', 'whilePaused'], dice, 'Nova'),
    () => ({
      name: 'all services are killed',
      async strike(meanwhile) {
        await Promise.all(cloud.services.map((service) => service.kill()));
        await meanwhile().finally(() => startAll(cloud.services));
      },
    }),
    () => {
      const table = dice.oneOf(ROOTS);
      return {
        name: `someone empties ${table}`,
        strike: (meanwhile) => Promise.all([cloud.nbctl('--all', 'destroy', table), meanwhile()]),
      };
    },
  ];
  if (mariadb) choices.push(() => breaking(mariadb, harsh, dice));
  if (rabbitmq) choices.push(() => breaking(rabbitmq, ['whilePaused', 'whilePaused', 'whileKilled'], dice));
  return dice.oneOf(choices)();
}
