import type { Api, Resource } from '../bench/api.js';
import { repeat } from '../bench/measure.js';
import type { Daemon } from '../cloud/daemon.ts';
import { latency, table, whole } from './markdown.js';
import { cpuMs } from './processes.js';
import { named, type Subject } from './subject.js';
import { Timings } from './timings.js';

const CLIENTS = 16;
const PORTS = 2000;
const LOOK_UPS = 6000;
const SECONDS = 8;

/** Requests a second with one gateway and with two, and the CPU time that each process spends on a request. */
export async function throughput(subject: Subject, broker: Daemon, stop: AbortSignal): Promise<string> {
  const { kept } = subject;
  const { cloud } = kept;
  const first = cloud.service('api-gateway');
  const second = await cloud.prepareService('api-gateway');
  await second.start();
  const network = await named(subject.admin, 'networks', 'empty');
  const spenders: Record<string, Daemon[]> = {
    Gateways: [first, second],
    Translator: [cloud.service('ovn-translator')],
    '`port-status`': [cloud.service('port-status')],
    '`maintenance`': [cloud.service('maintenance')],
    MariaDB: [kept.mariadb],
    RabbitMQ: [broker],
    Northbound: cloud.ovn.northbound.members,
  };
  const spent = () => Object.values(spenders).map((daemons) => daemons.reduce((sum, each) => sum + cpuMs(each), 0));

  const load = async (
    title: string,
    apis: Api[],
    count: number,
    seconds: number,
    request: (api: Api) => Promise<unknown>,
  ) => {
    const [timings, before, began] = [new Timings(), spent(), performance.now()];
    const step = async (index: number) => {
      await timings.time(title, () => request(apis[index % apis.length] ?? subject.admin));
    };
    const done = await repeat({ count, seconds, clients: CLIENTS }, step, stop);
    stop.throwIfAborted();
    const rate = (done / (performance.now() - began)) * 1000;
    const cpu = spent().map((after, index) => ((after - (before[index] ?? 0)) / done).toFixed(2));
    return [title, String(apis.length), whole(rate), latency(timings.of(title)), ...cpu];
  };
  const round = async (apis: Api[]) => {
    const ports: Resource[] = [];
    return [
      await load('Create ports', apis, PORTS, SECONDS, async (api) =>
        ports.push(await subject.createPort(network, api)),
      ),
      await load('Delete ports', apis, ports.length, Infinity, (api) => api.delete('ports', String(ports.pop()?.id))),
      await load('Ports by `device_id`', apis, LOOK_UPS, SECONDS, subject.findByDevice),
    ];
  };

  const both = [subject.admin, kept.client(undefined, second)];
  // The new gateway's code is not yet compiled.
  await round(both.slice(1));
  const rows = [...(await round(both.slice(0, 1))), ...(await round(both))];
  await second.stop();
  const head = [`${CLIENTS} clients`, 'Gateways', 'A second', 'Median (p99), ms'];
  return table([...head, ...Object.keys(spenders).map((name) => `${name}, CPU ms`)], rows);
}
