import { LimitOption, Limits } from '@deuteron/core/quotas';
import { Section } from '@deuteron/platform/runtime';
import type { Port, PortPatch } from './port.resource.js';

type Lists = Pick<PortPatch, 'fixed_ips' | 'security_groups' | 'extra_dhcp_opts'>;

/** A request's options are merged into those that the port has, and a null value removes one. */
function countMerged(present: Port['extra_dhcp_opts'], given: Lists['extra_dhcp_opts'] = []): number {
  const options = [...present, ...given].map(({ opt_name, opt_value, ip_version }) => ({
    key: `${ip_version} ${opt_name.toLowerCase()}`,
    isRemoval: opt_value === null,
  }));
  const removed = new Set(options.filter(({ isRemoval }) => isRemoval).map(({ key }) => key));
  return new Set(options.map(({ key }) => key)).difference(removed).size;
}

@Section('deuteron')
export class PortLimits extends Limits {
  @LimitOption('fixed IPs on a port')
  max_fixed_ips = 256;

  @LimitOption('security groups on a port')
  max_port_security_groups = 256;

  @LimitOption('extra DHCP options on a port')
  max_dhcp_options = 255;

  /** For a user's create or update. The server's own ports may need an address on each subnet of a network. */
  checkPort(this: PortLimits, { fixed_ips = [], security_groups = [], extra_dhcp_opts }: Lists, before?: Port): void {
    const options = before?.extra_dhcp_opts ?? [];
    this.check('max_fixed_ips', fixed_ips.length, before?.fixed_ips.length);
    this.check('max_port_security_groups', security_groups.length, before?.security_groups.length);
    this.check('max_dhcp_options', countMerged(options, extra_dhcp_opts), options.length);
  }
}
