import { existsSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import { BlockList, isIPv6 } from 'node:net';
import type { Config } from '@deuteron/platform/runtime';
import { HealthcheckOptions } from '../options.js';

const PROXY_HEADER = /^(x-)?forwarded(-|$)/;

const familyOf = (address: string) => (isIPv6(address) ? 'ipv6' : 'ipv4');

/** Who may ask for /healthcheck, and the files by which an operator drains a gateway. */
export class Healthcheck {
  readonly #options: HealthcheckOptions;
  readonly #sources = new BlockList();

  constructor(config: Config) {
    this.#options = config.get(HealthcheckOptions);
    for (const range of this.#options.allowed_source_ranges) {
      const [, address = '', length] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
      try {
        if (length === undefined) this.#sources.addAddress(address, familyOf(address));
        else this.#sources.addSubnet(address, Number(length), familyOf(address));
      } catch {
        throw config.invalid(HealthcheckOptions, 'allowed_source_ranges', `names ${range}, which is not a CIDR`);
      }
    }
  }

  admits(address: string, headers: IncomingHttpHeaders): boolean {
    const { allowed_source_ranges, ignore_proxied_requests } = this.#options;
    if (ignore_proxied_requests && Object.keys(headers).some((name) => PROXY_HEADER.test(name))) return false;
    return allowed_source_ranges.length === 0 || this.#sources.check(address, familyOf(address));
  }

  /** Why the gateway on this port is out of service, if it is. */
  trouble(port: number): string | undefined {
    const { disable_by_file_path, disable_by_file_paths, enable_by_file_paths } = this.#options;
    const forPort = disable_by_file_paths.filter((pair) => pair.startsWith(`${port}:`));
    const disabling = [disable_by_file_path, ...forPort.map((pair) => pair.slice(`${port}:`.length))];
    if (disabling.some(existsSync)) return 'DISABLED BY FILE';
    return enable_by_file_paths.every(existsSync) ? undefined : 'FILE PATH MISSING';
  }
}
