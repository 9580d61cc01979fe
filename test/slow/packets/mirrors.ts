import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually } from '@deuteron/testing';
import type { World } from './world.ts';

const COLLECTOR = '192.0.2.254';

/** The start of a GRE header that has a key and carries Ethernet. */
const greHeader = (key: number) => Buffer.from(`20006558${key.toString(16).padStart(8, '0')}`, 'hex');

export function mirrors(world: World): void {
  it("copies each direction of a port's traffic into its own GRE tunnel, until the mirror is deleted", async () => {
    const alice = world.cloud.member('alice');
    const { outside } = world.fabric;
    const capture = join(world.cloud.folder, 'gre-packets');
    await outside.ip(`address add ${COLLECTOR}/24 dev underlay`);
    await outside.daemon('collector', ['socat', '-u', 'IP4-RECV:47', `CREATE:${capture}`], () => readFile(capture));
    const { network } = await alice.networkWithSubnet();
    const [web, db] = await Promise.all([0, 1].map(() => world.server(alice, network, 'compute1')));
    await db.listen(5432);
    const tunnels = { directions: { IN: 101, OUT: 102 }, remote_ip: COLLECTOR, mirror_type: 'gre' };
    /** The key of each packet that the collector got with this text in it. */
    async function keysCarrying(text) {
      const packets = await readFile(capture);
      const keys = [];
      for (let at = packets.indexOf(text); at >= 0; at = packets.indexOf(text, at + 1))
        keys.push(packets.lastIndexOf(greHeader(101), at) > packets.lastIndexOf(greHeader(102), at) ? 101 : 102);
      return keys;
    }
    const mirror = await alice.tapMirrors.create({ port_id: db.port.id, ...tunnels });
    await world.enforced();

    await eventually(async () => {
      await web.exchange(db.v4, 5432, 'watched');
      expect(new Set(await keysCarrying('watched'))).toEqual(new Set([101, 102]));
    });

    await alice.tapMirrors.delete(mirror);
    await world.enforced();
    await eventually(async () => {
      const text = crypto.randomUUID();
      expect(await web.exchange(db.v4, 5432, text)).toMatchObject({ echo: text });
      expect(await keysCarrying(text)).toEqual([]);
    });
  });
}
