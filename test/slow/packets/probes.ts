import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { eventually } from '@deuteron/testing';
import type { Machine } from '../../support/packets/machine.ts';

/** Resolves to the address that a machine's `listen` sees the client as. */
async function connect(from: Machine, address: string, port: number, source?: string): Promise<string> {
  const target = `TCP4:${address}:${port},connect-timeout=1${source ? `,bind=${source}` : ''}`;
  const seenAs = (await from.run('socat', '-t5', '-T5', '-', target)).trim();
  if (!seenAs) throw new Error(`${address}:${port} accepted the connection and said nothing`);
  return seenAs;
}

/** Retries, since a path's first packets can be lost, and flows follow the API by a moment. */
export function reaches(from: Machine, address: string, port: number, source?: string): Promise<string> {
  return eventually(() => connect(from, address, port, source));
}

/** For a path that was never open. A closed port would refuse instead, so something must have dropped the packets. */
export async function isDropped(from: Machine, address: string, port: number): Promise<void> {
  await expect(connect(from, address, port)).rejects.toThrow(/timed out|No route to host/);
}

/** For a path that has just been closed: a datapath forgets its cached flows a moment after the change. */
export function becomesDropped(from: Machine, address: string, port: number): Promise<void> {
  return eventually(() => isDropped(from, address, port));
}

/** Starts IPv6 afresh, as after a boot: the server takes its link-local address and asks for a router. */
export async function startIpv6(vm: Machine): Promise<void> {
  const settings = ['disable_ipv6=1', 'accept_dad=0', 'router_solicitation_interval=1', 'disable_ipv6=0'];
  await vm.run('sysctl', '--write', ...settings.map((setting) => `net.ipv6.conf.eth0.${setting}`));
}

/** Asks the metadata service. The machine's namespace has no link to the host's network. */
export async function askMetadata(vm: Machine, { host = '169.254.169.254', headers = {} } = {}) {
  const output = await vm.run(
    ...[
      'curl',
      '--disable',
      '--silent',
      '--show-error',
      '--noproxy',
      '*',
      '--connect-timeout',
      '1',
      '--max-time',
      '20',
    ],
    ...Object.entries(headers).flatMap(([name, value]) => ['--header', `${name}: ${value}`]),
    ...['--write-out', '%{http_code}', `http://${host}/openstack/latest/meta_data.json`],
  );
  const status = Number(output.slice(-3));
  return { status, ...(status === 200 && JSON.parse(output.slice(0, -3))) };
}

/** One TCP connection to a machine's `listen`, which stays open until it is closed. */
export async function stayConnected(from: Machine, address: string, port: number) {
  const [program, ...args] = [...from.within, 'socat', '-', `TCP4:${address}:${port}`];
  const child = spawn('setpriv', ['--pdeathsig', 'KILL', program, ...args], { stdio: ['pipe', 'pipe', 'ignore'] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  await lines.next();
  return {
    /** Resolves to the line that comes back, or to nothing if the connection has ended. */
    async echo(line: string): Promise<string | undefined> {
      child.stdin.write(`${line}\n`);
      return (await lines.next()).value;
    },
    close: () => child.kill(),
  };
}
