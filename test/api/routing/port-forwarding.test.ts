import { sharedApi } from '@deuteron/testing';
import { outcomes, routedProject } from '../../support/routers.ts';

const api = await sharedApi();
const { network: outside } = await api.externalNetwork();

async function forwardingProject() {
  const project = await routedProject(api, outside);
  const [port, floating] = await Promise.all([project.portAt('10.0.0.10'), project.floatingIp()]);
  const forwardings = project.alice.floatingIps.nested(floating, 'port_forwardings');
  const target = { protocol: 'tcp', internal_port_id: port.id, internal_ip_address: '10.0.0.10' };
  const forward = (attributes) => forwardings.create({ ...target, ...attributes });
  return { ...project, port, floating, forwardings, forward, address: floating.floating_ip_address };
}

it('refuses what OVN could not forward, or could forward two ways', async () => {
  const { forwardings, forward } = await forwardingProject();
  await forward({ external_port_range: '80:89', internal_port_range: '8080:8089' });
  const dns = await forward({ protocol: 'udp', external_port: 85, internal_port: 53 });

  for (const [attributes, reason] of [
    [{ external_port: 89, internal_port: 1 }, 'external tcp ports 89:89 collide'],
    [{ external_port_range: '70:99', internal_port: 1 }, 'external tcp ports 70:99 collide'],
    [{ external_port: 1, internal_port: 8080 }, 'internal tcp ports 8080:8080 collide'],
    [{ external_port_range: '1:3', internal_port_range: '1:2' }, 'as many'],
    [{ external_port_range: '3:1', internal_port: 1 }, 'rising'],
    [{ external_port_range: '100:65535', internal_port: 1 }, 'at most 2048'],
    [{ external_port: 1, external_port_range: '2:3', internal_port: 1 }, 'disagree'],
    [{ internal_port: 1 }, 'needs an external_port'],
    [{ external_port: 1, internal_port: 1, protocol: 'icmp' }, 'protocol'],
    [{ external_port: 1, internal_port: 1, internal_ip_address: '10.0.0.99' }, '10.0.0.99'],
  ])
    await expect(forward(attributes)).rejects.toFailWith(400, undefined, reason);
  await expect(forwardings.update(dns, { protocol: 'tcp' })).rejects.toFailWith(400, 'BadRequest', 'collide');

  expect(await forwardings.list()).toHaveLength(2);
  await forward({ external_port_range: '70:79', internal_port_range: '8090:8099' });
  await forward({ external_port_range: '90:99', internal_port_range: '8070:8079' });
});

it('takes one of several overlapping ranges that arrive together', async () => {
  const { forward } = await forwardingProject();

  const statuses = await outcomes([1, 2, 3].map((n) => forward({ external_port_range: `${n}:10`, internal_port: n })));

  expect(statuses.sort()).toEqual([200, 400, 400]);
});

it('does not mix with whole floating IPs, nor span routers', async () => {
  const { alice, port, portAt, floating, floatingIp, forward } = await forwardingProject();
  await forward({ external_port: 80, internal_port: 80 });
  const other = await portAt('10.0.0.11');

  await expect(floatingIp({ port_id: port.id })).rejects.toFailWith(400, 'PortHasPortForwarding');
  await expect(alice.floatingIps.update(floating, { port_id: other.id })).rejects.toFailWith(
    409,
    'FipInUseByPortForwarding',
  );
  await floatingIp({ port_id: other.id });
  const web = { external_port: 81, internal_port: 80, internal_ip_address: '10.0.0.11' };
  await expect(forward({ ...web, internal_port_id: other.id })).rejects.toFailWith(409, 'PortHasBindingFloatingIP');

  const elsewhere = await (await routedProject(api, outside, alice)).portAt('10.0.0.11');
  await expect(forward({ ...web, internal_port_id: elsewhere.id })).rejects.toFailWith(400, 'BadRequest', 'router');
});
