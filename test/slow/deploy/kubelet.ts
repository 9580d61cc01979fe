import { join } from 'node:path';
import { Daemon, eventually, execute, freshFolder } from '@deuteron/testing';
import { accepts } from '../../../tools/cloud/wait.ts';
import { type Cluster, NAMESPACE } from './cluster.ts';
import { contained, freshAddress } from './container.ts';

export interface Node {
  name: string;
  /** The installed package, which stands for every image. */
  prefix: string;
  /** The folder to give for each `hostPath`. */
  hostPaths: Record<string, string>;
  /** Services of the namespace that are not the chart's. They are all on 127.0.0.1. */
  neighbours: string[];
}

export interface Pod {
  address: string;
  labels: Record<string, string>;
  daemon: Daemon;
  /** Runs a command beside the pod's own, as `kubectl exec` does. */
  exec(...command: string[]): Promise<{ stdout: string; stderr: string }>;
  /** Rejects if that probe of the pod's fails. */
  probe(name: 'startupProbe' | 'livenessProbe' | 'readinessProbe'): Promise<void>;
}

const clusterName = (service: string) => `${service}.${NAMESPACE}.svc.cluster.local`;

/** Runs pods as the API server has them: their commands, users, variables, volumes and probes. */
export class Kubelet {
  readonly pods = new Map<string, Pod>();
  readonly #cluster: Cluster;
  readonly #node: Node;

  constructor(cluster: Cluster, node: Node) {
    this.#cluster = cluster;
    this.#node = node;
  }

  /** Runs one pod of a Deployment or DaemonSet, in place of its last, and waits until it is ready. */
  async rollOut({ metadata, spec }): Promise<void> {
    await this.pods.get(metadata.name)?.daemon.kill();
    const pod = await this.#prepare(spec.template);
    this.pods.set(metadata.name, pod);
    await pod.daemon.start();
  }

  /** Waits for a hook's Job or Pod to appear, runs it, reports the outcome, and resolves to what it printed. */
  async runHook(kind: 'jobs' | 'pods', name: string): Promise<string> {
    const hook = await eventually(async () => {
      const found = await this.#cluster.get(kind, name);
      if (found.status.startTime) throw new Error(`${name} is an earlier one`);
      return found;
    });
    const template = hook.spec.template ?? hook;
    const pod = await this.#prepare(template);
    const outcome = await pod.exec(...template.spec.containers[0].command).catch((failure) => failure);
    await this.#cluster.patch(kind, `${name}/status`, { status: finalStatus(kind, !outcome.code) });
    return outcome.stdout + outcome.stderr;
  }

  /** The pod to which a Service leads. */
  async backendOf(service: string): Promise<Pod | undefined> {
    const { selector } = (await this.#cluster.get('services', service)).spec;
    return this.pods.values().find(({ labels }) => Object.keys(selector).every((key) => labels[key] === selector[key]));
  }

  async stop(): Promise<void> {
    await Promise.all(this.pods.values().map(({ daemon }) => daemon.kill()));
  }

  async #prepare({ metadata, spec }): Promise<Pod> {
    if (!spec.hostNetwork) await this.#cluster.create('pods', { metadata: { name: 'admitted' }, spec }, '?dryRun=All');

    const [container] = spec.containers;
    const address = freshAddress();
    const etc = {
      hosts: await this.#hosts(),
      'nsswitch.conf': 'hosts: files\n',
      'resolv.conf': 'nameserver 127.0.0.1\n',
    };
    const { path: folder } = await freshFolder(etc);
    const volumes = new Map<string, string>();
    for (const volume of spec.volumes) volumes.set(volume.name, await this.#provide(volume));
    const env = {};
    for (const { name, value, valueFrom } of container.env ?? []) {
      env[name] = value ?? (await this.#lookUp(valueFrom, { 'status.podIP': address }));
    }

    const [program, ...within] = contained({
      prefix: this.#node.prefix,
      user: spec.securityContext.runAsUser,
      hostname: spec.hostNetwork ? this.#node.name : container.name,
      env,
      mounts: [
        ...Object.keys(etc).map((name) => ({ source: join(folder, name), target: `/etc/${name}` })),
        ...container.volumeMounts.map(({ name, subPath = '', mountPath, readOnly }) => ({
          source: join(volumes.get(name), subPath),
          target: mountPath,
          readOnly,
        })),
      ],
    });

    async function probe(name: string): Promise<void> {
      const { httpGet, tcpSocket } = container[name];
      const { containerPort } = container.ports.find((port) => port.name === (httpGet ?? tcpSocket).port);
      if (tcpSocket) return accepts(containerPort, address);
      const reply = await fetch(`http://${address}:${containerPort}${httpGet.path}`);
      const body = await reply.text();
      if (!reply.ok) throw new Error(`${name}: ${body}`);
    }
    const ready = () => probe('startupProbe').then(() => probe('readinessProbe'));
    return {
      address,
      labels: metadata.labels,
      daemon: new Daemon({ name: container.name, folder, command: [program, ...within, ...container.command], ready }),
      exec: (...command) => execute(program, [...within, ...command]),
      probe,
    };
  }

  async #hosts(): Promise<string> {
    const { name, neighbours } = this.#node;
    const lines = [`127.0.0.1 ${name}.example.test ${name}`, `127.0.0.1 ${neighbours.map(clusterName).join(' ')}`];
    for (const { metadata } of await this.#cluster.list('services')) {
      const backend = await this.backendOf(metadata.name);
      if (backend) lines.push(`${backend.address} ${clusterName(metadata.name)}`);
    }
    return `${lines.join('\n')}\n`;
  }

  async #lookUp({ fieldRef, secretKeyRef }, fields: object): Promise<string> {
    if (fieldRef) return fields[fieldRef.fieldPath];
    const { data } = await this.#cluster.get('secrets', secretKeyRef.name);
    return Buffer.from(data[secretKeyRef.key], 'base64').toString();
  }

  async #provide({ hostPath, secret, projected }): Promise<string> {
    if (hostPath) return this.#node.hostPaths[hostPath.path];
    const files = {};
    for (const name of secret ? [secret.secretName] : (projected?.sources ?? []).map((source) => source.secret.name)) {
      for (const [key, text] of Object.entries((await this.#cluster.get('secrets', name)).data)) {
        files[key] = Buffer.from(text, 'base64');
      }
    }
    return (await freshFolder(files)).path;
  }
}

function finalStatus(kind: string, succeeded: boolean): object {
  const now = new Date().toISOString().replace(/\.\d+/, '');
  if (kind === 'pods') return { startTime: now, phase: succeeded ? 'Succeeded' : 'Failed' };
  const types = succeeded ? ['SuccessCriteriaMet', 'Complete'] : ['FailureTarget', 'Failed'];
  const conditions = types.map((type) => ({ type, status: 'True' }));
  return { startTime: now, conditions, ...(succeeded && { succeeded: 1, completionTime: now }) };
}
