import { becomesDropped, reaches } from './probes.ts';
import type { World } from './world.ts';

export function firewalls(world: World): void {
  it('closes a routed path with a rule, obeys the first rule that matches, and drops the rest', async () => {
    const alice = world.cloud.member('alice');
    const front = await alice.networkWithSubnet({ cidr: '10.0.1.0/24' });
    const back = await alice.networkWithSubnet({ cidr: '10.0.2.0/24' });
    const router = await world.router(alice, [front.subnet, back.subnet]);
    const [web, db] = await Promise.all([
      world.server(alice, front.network, 'compute1'),
      world.server(alice, back.network, 'gateway2'),
    ]);
    await Promise.all([db.listen(80), db.listen(5432)]);
    const [towardDb] = await alice.ports.list({ device_id: router.id, network_id: back.network.id });
    const open = await alice.firewallRules.create({ action: 'allow' });
    const deny = await alice.firewallRules.create({ name: 'no-http', protocol: 'tcp', destination_port: '80' });
    const inbound = await alice.firewallPolicies.create({ firewall_rules: [open.id, deny.id] });
    const outbound = await alice.firewallPolicies.create({ firewall_rules: [open.id] });
    await alice.firewallGroups.create({
      ingress_firewall_policy_id: inbound.id,
      egress_firewall_policy_id: outbound.id,
      ports: [towardDb.id],
    });
    await world.enforced();
    expect(await reaches(web, db.v4, 80)).toBe(web.v4);

    await alice.firewallPolicies.update(inbound, { firewall_rules: [deny.id, open.id] });

    await world.enforced();
    await becomesDropped(web, db.v4, 80);
    expect(await reaches(web, db.v4, 5432)).toBe(web.v4);

    await alice.firewallPolicies.act(inbound, 'remove_rule', { firewall_rule_id: deny.id });
    expect(await reaches(web, db.v4, 80)).toBe(web.v4);

    // A private VLAN lets the router's interface reach every port, which must not undo the final drop.
    await alice.networks.update(back.network, { pvlan: true });
    await alice.firewallPolicies.update(inbound, { firewall_rules: [] });
    await world.enforced();
    await becomesDropped(web, db.v4, 80);
  });
}
