import {
  BINDING_FAILED,
  BindingFailureRow,
  DeviceOwner,
  IpAllocationRow,
  NetworkRow,
  NO_BINDING,
  PortBindingLevelRow,
  PortBindingRow,
  PortRow,
  RouterPortRow,
  SegmentRow,
  storedObject,
  SubportRow,
  TrunkRow,
} from '@deuteron/model';
import { allNamed } from '@deuteron/platform/runtime';
import type { Context } from '../backend-diagnosis.js';
import { disabled, fault, ok, summary, type Finding, type Step } from '../chain.js';
import { certain } from '../lookup.js';
import { labelOf, listed, shellWord } from '../words.js';

export async function loadPort({ session, diagnoses }: Context, id: string) {
  const port = await certain(session.findOne(PortRow, { id }));
  const { network, addresses, segments, binding, levels, failure, subport, routerPort } = await allNamed({
    network: certain(session.findOne(NetworkRow, { id: port.network_id })),
    addresses: session.find(IpAllocationRow, { port_id: id }),
    segments: session.find(SegmentRow, { network_id: port.network_id }),
    binding: session.findOne(PortBindingRow, { port_id: id, status: 'ACTIVE' }),
    levels: session.find(PortBindingLevelRow, { port_id: id }),
    failure: session.findOne(BindingFailureRow, { port_id: id }),
    subport: session.findOne(SubportRow, { port_id: id }),
    routerPort: session.findOne(RouterPortRow, { port_id: id }),
  });
  const { host, vif_type, vnic_type, profile } = binding ?? NO_BINDING;
  const level = levels.find((each) => each.host === host);
  const bound = segments.filter((segment) =>
    levels.some((each) => each.host === host && each.segment_id === segment.id),
  );
  return {
    ...port,
    network,
    addresses,
    host,
    vif_type,
    vnic_type,
    /** The mechanism driver that has bound it, or that would. */
    driver: diagnoses.backends.driverOf({ vif_type, vnic_type, profile: storedObject(profile), driver: level?.driver })
      ?.name,
    /** Its host must reach one of these. */
    segments: bound.length > 0 ? bound : segments,
    failure: failure?.reason,
    trunk: subport && (await session.findOne(TrunkRow, { id: subport.trunk_id })),
    router_id: routerPort?.router_id,
  };
}
export type Port = Awaited<ReturnType<typeof loadPort>>;

function checkRecord(port: Port): Finding {
  if (!port.admin_state_up) return disabled('the port', `openstack port set --enable ${port.id}`);
  const addresses = listed(port.addresses.map(({ ip_address }) => ip_address)) || 'no address';
  return ok(`${addresses} on network ${labelOf(port.network)}${port.device_owner && `, for ${port.device_owner}`}`);
}

const rebind = ({ id, host }: Port) => `openstack port set --host ${shellWord(host)} ${id}`;

/** A binding that has failed stays so after its host is repaired. */
export function withRebinding(port: Port, ofHost: Finding): Finding {
  if (ofHost.state !== 'fault' || port.vif_type !== BINDING_FAILED) return ofHost;
  return { ...ofHost, remedy: `${ofHost.remedy}\nThen bind the port again: ${rebind(port)}` };
}

export function checkBinding(port: Port): Finding {
  if (port.vif_type === BINDING_FAILED) {
    const detail = `binding to ${port.host} failed${port.failure ? `: at that time, ${port.failure}` : ''}`;
    return fault('binding_failed', detail, `Once that is fixed, bind the port again: ${rebind(port)}`);
  }
  if (port.vif_type !== 'unbound') return ok(`bound to ${port.host} as ${port.vif_type}`);
  const remedy = `A port stays DOWN until a server has it: openstack server add port SERVER ${port.id}`;
  return fault('unbound', 'the port is bound to no host', remedy);
}

/** Whether a port can carry packets, as one link of another chain. */
export async function checkPortWiring(context: Context, id: string, role?: string): Promise<Finding> {
  const port = await loadPort(context, id);
  const wiring = await context.diagnoses.ofPort(port).portWiringSteps(context, port);
  return summary(role ?? labelOf(port), [['database', () => checkRecord(port)], ...wiring], 'interface');
}

export async function portSteps(context: Context, port: Port): Promise<Step[]> {
  if (port.device_owner === DeviceOwner.floatingIp) {
    const detail = `only reserves the address of a floating IP: see "deuteron explain floatingip ${port.device_id}"`;
    return [['database', () => ok(detail)]];
  }
  const owner = context.diagnoses.ofPort(port);
  return [
    ['database', () => checkRecord(port)],
    ...context.diagnoses.all.flatMap((each) => each.portDeliverySteps(context, port)),
    ...(await owner.portWiringSteps(context, port)),
    ['status', () => owner.checkPortStatus(context, port)],
  ];
}
