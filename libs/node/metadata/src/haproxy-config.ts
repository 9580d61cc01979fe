import type { Config } from '@deuteron/platform/runtime';
import { ProxyOptions, RateLimitOptions, TimeoutOptions } from './options.js';

export const METADATA_ADDRESS = { 4: '169.254.169.254', 6: 'fe80::a9fe:a9fe' };

/** How haproxy tells the agent who is asking. It overwrites any that the instance sent. */
export const NETWORK_HEADER = 'x-ovn-network-id';
export const ADDRESS_HEADER = 'x-forwarded-for';

const section = (title: string, lines: readonly string[]) => [title, ...lines.map((line) => `  ${line}`)].join('\n');

export function haproxyConfig(config: Config, networkId: string, withIpv6: boolean): string {
  const proxy = config.get(ProxyOptions);
  const timeouts = config.get(TimeoutOptions);
  const { tables, rules } = rateLimits(config.get(RateLimitOptions));
  const sections = [
    section('global', ['maxconn 1024', 'nbthread 1', ...account(proxy)]),
    section('defaults', [
      'mode http',
      'option http-server-close',
      'retries 3',
      `timeout connect ${timeouts.timeout_connect}s`,
      `timeout client ${timeouts.timeout_client}s`,
      // The agent keeps the deadline, and needs a moment to say that it has passed.
      `timeout server ${timeouts.timeout_server + 1}s`,
      `timeout http-request ${timeouts.timeout_http_request}s`,
      `timeout http-keep-alive ${timeouts.timeout_http_keep_alive}s`,
    ]),
    ...tables,
    section('listen metadata', [
      `bind ${METADATA_ADDRESS[4]}:80`,
      // Binding the link-local address itself would tie the socket to a device, which can be made anew.
      ...(withIpv6 ? ['bind :::80 v6only'] : []),
      ...rules,
      `http-request set-header ${NETWORK_HEADER} ${networkId}`,
      `http-request set-header ${ADDRESS_HEADER} %[src]`,
      `server agent 'unix@${proxy.metadata_proxy_socket}'`,
    ]),
  ];
  return `${sections.join('\n\n')}\n`;
}

function account({ metadata_proxy_user: user, metadata_proxy_group: group }: ProxyOptions): string[] {
  const line = (value: string, byName: string, byNumber: string) =>
    value ? [`${/^\d+$/.test(value) ? byNumber : byName} ${value}`] : [];
  return [...line(user, 'user', 'uid'), ...line(group, 'group', 'gid')];
}

function rateLimits(options: RateLimitOptions): { tables: string[]; rules: string[] } {
  const versions = new Set(options.ip_versions);
  if (!options.rate_limit_enabled || versions.size === 0) return { tables: [], rules: [] };
  const scope = versions.size > 1 ? '' : ` ${versions.has('4') ? 'if' : 'unless'} { dst ${METADATA_ADDRESS[4]} }`;
  const windows = [
    { name: 'base', seconds: options.base_window_duration, limit: options.base_query_rate_limit },
    { name: 'burst', seconds: options.burst_window_duration, limit: options.burst_query_rate_limit },
  ];
  return {
    // A table of IPv6 addresses takes IPv4 ones too.
    tables: windows.map(({ name, seconds }) =>
      section(`backend ${name}`, [
        `stick-table type ipv6 size 10k expire ${seconds}s store http_req_rate(${seconds}s)`,
      ]),
    ),
    rules: [
      ...windows.map(({ name }, counter) => `http-request track-sc${counter} src table ${name}${scope}`),
      ...windows.map(
        ({ limit }, counter) => `http-request deny deny_status 429 if { sc_http_req_rate(${counter}) gt ${limit} }`,
      ),
    ],
  };
}
