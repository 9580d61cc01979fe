import { eventually, startCloud } from '@deuteron/testing';
import { routedProject } from '../support/routers.ts';
import { Load, UNHARMED, WITHOUT_OVN, WRITE_PATH } from './load.ts';
import { contentOf, loseNorthbound } from './northbound.ts';
import { expectWithin, RECOVERY_BOUND_MS } from './outcomes.ts';

const REPAIR_BOUND_MS = 10_000;
const ROOT_TABLES = ['Logical_Switch', 'Logical_Router', 'Port_Group', 'DHCP_Options', 'HA_Chassis_Group'];

const cloud = await startCloud(WRITE_PATH);
const { northbound } = cloud;
const { network: outside } = await cloud.externalNetwork();

/** Commands of ovn-nbctl, as one transaction. */
const tamper = (...commands: string[]) => cloud.nbctl(...commands.flatMap((command) => ['--', ...command.split(' ')]));
const repairs = (kind: string) =>
  cloud.service('ovn-translator').metric('deuteron_translator_repairs_total', { kind, cause: 'drift' });

async function furnishedProject() {
  const project = await routedProject(cloud, outside);
  const port = await project.portAt('10.0.0.10');
  const floating = await project.floatingIp({ port_id: port.id });
  const [group, dhcp, nat] = await Promise.all([
    northbound.portGroupOf(port.security_groups[0]),
    northbound.dhcpOptionsOf(project.subnet),
    northbound.find('NAT', { external_ip: floating.floating_ip_address }),
  ]);
  return { port, group, dhcp, nat, lan: `neutron-${project.network.id}`, router: `neutron-${project.router.id}` };
}

/** Resolves to a wait for all rows that exist now to be as they are now. The group of all ports changes with the load. */
async function asItIsNow() {
  const before = (await contentOf(cloud)).filter((line) => !line.includes('name=neutron_pg_drop'));
  return () =>
    eventually(async () => {
      const now = new Set(await contentOf(cloud));
      expect(before.filter((line) => !now.has(line))).toEqual([]);
    });
}

it("repairs and counts edits to its rows, and leaves others' rows and keys alone", async () => {
  const { port, group, dhcp, nat, lan, router } = await furnishedProject();
  await tamper(
    'ls-add theirs',
    `lsp-add ${lan} their-port`,
    `lr-policy-add ${router} 10 ip4.src==10.0.0.9 drop`,
    `lr-route-add ${router} 172.31.0.0/16 10.0.0.9`,
    `set Logical_Switch_Port ${port.id} options:arp_proxy=10.0.0.7 external_ids:theirs=1`,
  );
  const untilRestored = await asItIsNow();
  using load = await Load.start(cloud);

  await tamper(
    `set Logical_Switch_Port ${port.id} enabled=false port_security=[] external_ids:"neutron:cidrs"=none`,
    `remove Logical_Switch ${lan} external_ids neutron\\:mtu`,
    `set Logical_Router ${router} enabled=false`,
    `set NAT ${nat._uuid} logical_ip=10.0.0.66`,
    `set DHCP_Options ${dhcp._uuid} options:router=10.0.0.66`,
    `set ACL ${group.acls[0]} action=drop`,
    'clear Port_Group neutron_pg_drop ports acls',
  );

  await expectWithin(REPAIR_BOUND_MS, 'Our rows are edited', untilRestored);
  await load.expectRecovery('Requests while our rows are edited', UNHARMED);
  for (const kind of ['port', 'network', 'router', 'floatingip', 'subnet', 'security_group_rule', 'cloud']) {
    expect([kind, await repairs(kind)]).not.toEqual([kind, 0]);
  }
});

it('brings back deleted rows with all that they held', async () => {
  const { group, dhcp, lan, router } = await furnishedProject();
  const [untilRestored, counted] = [await asItIsNow(), await repairs('network')];
  using load = await Load.start(cloud);

  await tamper(`ls-del ${lan}`, `lr-del ${router}`, `pg-del ${group.name}`, `dhcp-options-del ${dhcp._uuid}`);

  await expectWithin(REPAIR_BOUND_MS, 'Our rows are deleted', untilRestored);
  await load.expectRecovery('Requests while our rows are deleted', UNHARMED);
  expect(await repairs('network')).toBeGreaterThan(counted);
});

it('rebuilds a Northbound that has lost its file, without a command', async () => {
  await furnishedProject();
  await loseNorthbound(cloud);
  // That also removed what the first test added, which SQL knows nothing of.
  await eventually(async () => expect(await cloud.plan()).toEqual([]));
  const untilRestored = await asItIsNow();
  using load = await Load.start(cloud, { readsBack: false });

  await loseNorthbound(cloud);

  await expectWithin(RECOVERY_BOUND_MS, 'Northbound loses its file', untilRestored);
  await load.expectRecovery('Requests while Northbound is rebuilt', WITHOUT_OVN);
});

it('rebuilds a Northbound that is emptied table by table, its own marks first', async () => {
  await furnishedProject();
  const untilRestored = await asItIsNow();
  using load = await Load.start(cloud, { readsBack: false });

  // The translator comes back to find some of its rows and none of its marks, as in a cloud that another has built.
  await cloud
    .service('ovn-translator')
    .whilePaused(() => tamper('--all destroy NB_Global', '--all destroy Port_Group'));
  await untilRestored();
  for (const table of ['NB_Global', ...ROOT_TABLES]) await cloud.nbctl('--all', 'destroy', table);

  await expectWithin(RECOVERY_BOUND_MS, 'Northbound is emptied', untilRestored);
  await load.expectRecovery('Requests while Northbound is emptied', WITHOUT_OVN);
  expect((await northbound.find('NB_Global')).external_ids).toMatchObject({ 'deuteron:full-repair': 'apply' });
});
