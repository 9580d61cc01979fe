import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import type { Daemon } from './daemon.ts';
import { ACCOUNT, type MariaDb, mariaDbIn } from './mariadb.ts';
import { newPassword } from './secrets.ts';
import { eventually, freePort, LOOPBACK } from './wait.ts';

const PROVIDER = '/usr/lib/galera/libgalera_smm.so';

export interface GaleraNode {
  mariadb: MariaDb;
  daemon: Daemon;
}

const freeAddress = async () => `${LOOPBACK}:${await freePort()}`;

/** A node without an address to join founds the cluster. */
async function nodeIn(folder: string, address: string, password: string, joining = ''): Promise<GaleraNode> {
  const args = [
    '--binlog-format=ROW',
    '--innodb-autoinc-lock-mode=2',
    '--wsrep-on=ON',
    `--wsrep-provider=${PROVIDER}`,
    `--wsrep-provider-options=gmcast.listen_addr=tcp://${address};ist.recv_addr=${await freeAddress()};gcache.size=32M`,
    `--wsrep-node-address=${address}`,
    `--wsrep-cluster-address=gcomm://${joining}`,
    // The default method, rsync, cannot write to a data folder of root's.
    '--wsrep-sst-method=mysqldump',
    `--wsrep-sst-auth=${ACCOUNT}:${password}`,
    `--wsrep-sst-receive-address=${LOOPBACK}`,
    '--wsrep-slave-threads=4',
  ];
  return mariaDbIn(folder, { throwaway: true, args, password });
}

async function start({ daemon }: GaleraNode): Promise<void> {
  const before = daemon.log().length;
  await daemon.start();
  await eventually(() => {
    if (!daemon.log().includes('Synchronized with group', before)) throw new Error(`See ${daemon.logFile}`);
  });
}

/** Starts a throwaway cluster of three. The joiners begin with copies of the founder's data, and only catch up. */
export async function startGalera(folder: string): Promise<GaleraNode[]> {
  const founding = await freeAddress();
  const password = newPassword();
  const founder = await nodeIn(join(folder, 'galera1'), founding, password);
  await start(founder);
  await founder.daemon.stop();

  const nodes = [founder];
  for (const name of ['galera2', 'galera3']) {
    await cp(join(folder, 'galera1/data'), join(folder, name, 'data'), { recursive: true });
    nodes.push(await nodeIn(join(folder, name), await freeAddress(), password, founding));
  }
  for (const node of nodes) await start(node);
  return nodes;
}
