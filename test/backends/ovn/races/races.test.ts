// `npm run test:galera` runs the same races on a Galera cluster.
import { startAll, startCloud } from '@deuteron/testing';
import { furtherGateways, ON_GALERA, PATIENT, Racers } from '../../../support/racers.ts';

const cloud = await startCloud({ galera: ON_GALERA, services: ['api-gateway'], config: PATIENT, chassis: [] });
const others = await furtherGateways(cloud);
const translator = await cloud.prepareService('ovn-translator', { config: others[0] });
const gateways = [];
for (const config of others) gateways.push(await cloud.prepareService('api-gateway', { config }));
await startAll([translator, ...gateways]);
const racers = new Racers(cloud, [cloud, ...gateways]);

describe('30 clients at once', () => {
  it('adds one rule once, however they spell it', async () => {
    const alice = cloud.member('alice');
    const web = await alice.securityGroups.create();
    const ssh = { security_group_id: web.id, direction: 'ingress', port_range_min: 22, port_range_max: 22 };
    const spellings = ['tcp', 'TCP', 6, '6'].flatMap((protocol) =>
      [null, '0.0.0.0/0'].map((remote_ip_prefix) => ({ ...ssh, protocol, remote_ip_prefix })),
    );

    const outcomes = await racers.allAtOnce((at, index) => at(alice).securityGroupRules.create(spellings[index % 8]));

    expect(outcomes).toEqual({ ok: 1, '409 SecurityGroupRuleExists': 29 });
    expect((await cloud.northbound.portGroupOf(web)).acls).toHaveLength(3);
  });

  it('loses none of their changes to one object, and leaves the last in Northbound', async () => {
    const alice = cloud.member('alice');
    const network = await alice.networks.create();

    const outcomes = await racers.allAtOnce((at, index) =>
      at(alice).networks.update(network, { name: `take ${index}` }),
    );

    expect(outcomes).toEqual({ ok: 30 });
    const { name, revision_number } = await alice.networks.show(network);
    expect(revision_number).toBe(network.revision_number + 30);
    expect((await cloud.northbound.switchOf(network)).external_ids['neutron:network_name']).toBe(name);
  });
});
