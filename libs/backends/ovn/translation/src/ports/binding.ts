/** What a port's binding means to OVN: the type of its switch port, and the chassis that may claim it. */
import type { Context } from '@deuteron/backends/ovn/engine';
import { DeviceOwner, isBound, isInUse, storedObject } from '@deuteron/model';
import { routerPortName } from '@deuteron/ovn-schema';
import { SwitchOptions } from '../options.js';
import { METADATA_DEVICE_PREFIX } from '../subnets/load.js';
import type { OwnPortState, PortState } from './load.js';
import { virtualOptionsOf } from './virtual.js';

export type PortType = '' | 'router' | 'vtep' | 'external' | 'localport' | 'virtual';
type Options = Partial<Record<string, string>>;

const EXTERNAL_VNICS = ['direct', 'direct-physical', 'macvtap', 'baremetal'];

/** A binding's profile or details. Their content is the caller's, so a value of the wrong type counts as absent. */
export class BindingData {
  readonly #values: Partial<Record<string, unknown>>;

  constructor(json: string) {
    this.#values = storedObject(json);
  }

  text(key: string): string | undefined {
    const value = this.#values[key];
    return typeof value === 'string' ? value : undefined;
  }

  integer(key: string): number | undefined {
    const value = this.#values[key];
    return typeof value === 'number' && Number.isInteger(value) ? value : undefined;
  }

  list(key: string): string[] {
    const value = this.#values[key];
    return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
  }
}

export function isMetadataPort({ device_owner, device_id }: OwnPortState): boolean {
  return device_owner === DeviceOwner.metadata && device_id.startsWith(METADATA_DEVICE_PREFIX);
}

function isHealthMonitorPort({ device_owner, device_id }: OwnPortState): boolean {
  return device_owner === 'ovn-lb-hm:distributed' && device_id.startsWith('ovn-lb-hm');
}

export function typeOf(port: PortState, profile: BindingData): PortType {
  if (port.router_id) return 'router';
  if (profile.text('vtep-physical-switch')) return 'vtep';
  if (EXTERNAL_VNICS.includes(port.vnic_type) && !profile.list('capabilities').includes('switchdev')) return 'external';
  if (isMetadataPort(port)) return 'localport';
  // The remaining types are only inferred, so they must not apply to a port that is bound or is a subport.
  if (isBound(port.vif_type) || port.trunk_port_id !== null || profile.text('parent_name')) return '';
  if (isHealthMonitorPort(port)) return 'localport';
  return port.parents.length > 0 && !isInUse(port) ? 'virtual' : '';
}

/** A remote-managed port is plugged by the ovn-controller on its SmartNIC, not by the one on its host. */
function hostOf(port: PortState, profile: BindingData, { observed }: Context): string | undefined {
  if (port.vnic_type !== 'remote-managed') return port.host;
  const serial = profile.text('card_serial_number');
  return serial && observed.chassis.find(({ cardSerialNumber }) => cardSerialNumber === serial)?.hostname;
}

function requestedChassisOf(port: PortState, profile: BindingData, context: Context): Options {
  const host = hostOf(port, profile, context);
  // A subport is claimed wherever its parent is.
  if (!host || port.trunk_port_id) return {};
  const destination = profile.text('migrating_to');
  if (!destination) return { 'requested-chassis': host };
  // A vhost-user guest sends no RARP after a migration.
  const strategy =
    port.vif_type === 'vhostuser' ? '' : context.config.get(SwitchOptions).live_migration_activation_strategy;
  return { 'requested-chassis': `${host},${destination}`, 'activation-strategy': strategy || undefined };
}

export function hasRepresentor(port: PortState, profile: BindingData): boolean {
  return port.vnic_type === 'remote-managed' && profile.text('pf_mac_address') !== undefined;
}

function representorOf(port: PortState, profile: BindingData): Options {
  if (!hasRepresentor(port, profile)) return {};
  return {
    'vif-plug-type': 'representor',
    'vif-plug-mtu-request': String(port.mtu),
    'vif-plug:representor:pf-mac': profile.text('pf_mac_address'),
    'vif-plug:representor:vf-num': profile.integer('vf_num')?.toString(),
  };
}

export function optionsOf(port: PortState, type: PortType, profile: BindingData, context: Context): Options {
  switch (type) {
    case 'router': {
      const garpOptions = { 'nat-addresses': 'router', 'exclude-lb-vips-from-garp': 'true' };
      return {
        'router-port': routerPortName(port.id),
        ...(port.device_owner === DeviceOwner.routerGateway ? garpOptions : {}),
      };
    }
    case 'virtual':
      return virtualOptionsOf(port.parents);
    case 'external':
      return {};
    case 'vtep':
      return {
        'vtep-physical-switch': profile.text('vtep-physical-switch'),
        'vtep-logical-switch': profile.text('vtep-logical-switch'),
        ...requestedChassisOf(port, profile, context),
      };
    default:
      return { ...representorOf(port, profile), ...requestedChassisOf(port, profile, context) };
  }
}
