import { ApiError, nullable, parseInput, type Type } from '@deuteron/platform/rest';
import { BoolOption, Section, StringOption, type Config } from '@deuteron/platform/runtime';
import { IsIn } from 'class-validator';
import { ACTIONS } from '../entities.js';
import { addressOrBlock, checkCriteria, portRange, protocol, storedPorts } from '../rules/criteria.js';

/** The four rules of each new default group. */
@Section('default_fwg_rules')
export class DefaultRuleOptions {
  @StringOption('What the ingress rules do.') @IsIn(ACTIONS) ingress_action: (typeof ACTIONS)[number] = 'deny';
  @StringOption('The source address or subnet of the IPv4 ingress rule.') ingress_source_ipv4_address?: string;
  @StringOption('The source address or subnet of the IPv6 ingress rule.') ingress_source_ipv6_address?: string;
  @StringOption('The source port, or FIRST:LAST, of the ingress rules.') ingress_source_port?: string;
  @StringOption('The destination address or subnet of the IPv4 ingress rule.')
  ingress_destination_ipv4_address?: string;
  @StringOption('The destination address or subnet of the IPv6 ingress rule.')
  ingress_destination_ipv6_address?: string;
  @StringOption('The destination port, or FIRST:LAST, of the ingress rules.') ingress_destination_port?: string;

  @StringOption('What the egress rules do.') @IsIn(ACTIONS) egress_action: (typeof ACTIONS)[number] = 'allow';
  @StringOption('The source address or subnet of the IPv4 egress rule.') egress_source_ipv4_address?: string;
  @StringOption('The source address or subnet of the IPv6 egress rule.') egress_source_ipv6_address?: string;
  @StringOption('The source port, or FIRST:LAST, of the egress rules.') egress_source_port?: string;
  @StringOption('The destination address or subnet of the IPv4 egress rule.') egress_destination_ipv4_address?: string;
  @StringOption('The destination address or subnet of the IPv6 egress rule.') egress_destination_ipv6_address?: string;
  @StringOption('The destination port, or FIRST:LAST, of the egress rules.') egress_destination_port?: string;

  @StringOption('The protocol of all four rules.') protocol?: string;
  @BoolOption('Whether they are enabled.') enabled = true;
  @BoolOption('Whether they are shared.') shared = false;
}

export type Direction = 'ingress' | 'egress';
type OptionName = keyof DefaultRuleOptions;

/** Runs one of the API's checks, so that what it would refuse stops the start. */
function checked<T>(config: Config, name: OptionName, check: () => T): T {
  try {
    return check();
  } catch (error) {
    throw error instanceof ApiError
      ? config.invalid(DefaultRuleOptions, name, `cannot be used. ${error.message}`)
      : error;
  }
}

export function defaultRule(config: Config, direction: Direction, ip_version: 4 | 6) {
  const options = config.get(DefaultRuleOptions);
  const read = (name: OptionName, type: Type<string>) =>
    checked(config, name, () =>
      parseInput(name, nullable(type), options[name] === '' ? null : (options[name] ?? null)),
    );
  const any = {
    ip_version,
    protocol: read('protocol', protocol()),
    source_port: null,
    destination_port: null,
    source_ip_address: null,
    destination_ip_address: null,
  };
  const readChecked = (name: OptionName, attribute: keyof typeof any, type: Type<string>) => {
    const value = read(name, type);
    checked(config, name, () => checkCriteria({ ...any, [attribute]: value }));
    return value;
  };
  const criteria = {
    ...any,
    source_port: readChecked(`${direction}_source_port`, 'source_port', portRange()),
    destination_port: readChecked(`${direction}_destination_port`, 'destination_port', portRange()),
    source_ip_address: readChecked(
      `${direction}_source_ipv${ip_version}_address`,
      'source_ip_address',
      addressOrBlock(),
    ),
    destination_ip_address: readChecked(
      `${direction}_destination_ipv${ip_version}_address`,
      'destination_ip_address',
      addressOrBlock(),
    ),
  };
  return {
    ...criteria,
    ...storedPorts(criteria),
    name: `default ${direction} ipv${ip_version}`,
    description: `default ${direction} rule for IPv${ip_version}`,
    action: options[`${direction}_action`],
    enabled: options.enabled,
    shared: options.shared,
  };
}
