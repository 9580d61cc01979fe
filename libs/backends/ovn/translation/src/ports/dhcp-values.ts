/**
 * A port's own DHCP options. ovn-northd pastes each value into the actions of a logical flow, so a user's text is only
 * ever passed on as a quoted string or as a list of numbers and addresses.
 */
import { dhcpItemsOf, dhcpNameOf, isDhcpText, type ExtraDhcpOption } from '@deuteron/model';
import { listOf } from '../subnets/dhcp-options.js';

/** These two depend on each other and on the subnet, and are worked out together. */
export function isRoutingOption(option: ExtraDhcpOption): boolean {
  return ['router', 'classless_static_route'].includes(dhcpNameOf(option) ?? '');
}

/** OVN's strings are JSON's. Text that is already one is taken as it is. */
function quoted(text: string): string {
  return /^"([^"\\\p{Cc}]|\\["\\])*"$/u.test(text) ? text : JSON.stringify(text);
}

/** Nothing for a value that OVN could not read, which would cost the port all of its DHCP. */
export function renderValue(name: string, option: ExtraDhcpOption): string | undefined {
  const text = option.opt_value;
  if (isDhcpText(name)) return quoted(text);
  const items = dhcpItemsOf(name, option) ?? [];
  if (items.length === 0) return undefined;
  // The user's spacing is kept, so that a row that Neutron wrote compares equal.
  const written = items.join(text.includes(', ') ? ', ' : ',');
  return items.length > 1 || text.includes('{') ? listOf([written]) : written;
}

export function disablesDhcp({ opt_name, opt_value }: ExtraDhcpOption): boolean {
  return opt_name === 'dhcp_disabled' && opt_value.toLowerCase() === 'true';
}

/** What replaces the subnet's DHCP options, other than its routes. Options that OVN lacks are left out. */
export function overridesOf(options: readonly ExtraDhcpOption[], isBareMetal: boolean): Record<string, string> {
  const overrides: Record<string, string> = {};
  for (const option of options) {
    const name = dhcpNameOf(option, isBareMetal);
    const value = name && !isRoutingOption(option) && renderValue(name, option);
    if (name && value) overrides[name] = value;
  }
  return overrides;
}
