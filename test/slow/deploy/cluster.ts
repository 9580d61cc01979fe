import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Daemon, execute, freePort, freshFolder, ROOT, run } from '@deuteron/testing';
import { Agent, request } from 'undici';

export const CHART = join(ROOT, 'charts/deuteron');
export const NAMESPACE = 'openstack';

const GROUPS = {
  'apis/apps/v1': ['deployments', 'daemonsets'],
  'apis/batch/v1': ['jobs'],
  'apis/policy/v1': ['poddisruptionbudgets'],
  'apis/autoscaling/v2': ['horizontalpodautoscalers'],
  'apis/networking.k8s.io/v1': ['ingresses', 'networkpolicies'],
  'apis/monitoring.coreos.com/v1': ['servicemonitors', 'prometheusrules'],
  'api/v1': ['services', 'secrets', 'configmaps', 'pods', 'serviceaccounts'],
};
const groupOf = (kind: string) => Object.keys(GROUPS).find((group) => GROUPS[group].includes(kind));

/** The PEM files of a new key, and of a certificate that it signs for itself. */
export async function selfSigned(folder: string, altName: string) {
  const [cert, key] = [join(folder, 'tls.crt'), join(folder, 'tls.key')];
  await run('openssl', [
    ...'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test'.split(' '),
    ...['-addext', `subjectAltName=${altName}`, '-keyout', key, '-out', cert],
  ]);
  return { cert, key };
}

/** A real kube-apiserver over etcd, on loopback. It has no controllers and no nodes. */
export class Cluster {
  readonly #token = randomUUID();
  #daemons: Daemon[] = [];
  #folder: string;
  #origin: string;
  #dispatcher: Agent;

  async start(): Promise<void> {
    const folder = (this.#folder = (await freshFolder({ tokens: `${this.#token},admin,1,system:masters\n` })).path);
    const { cert, key } = await selfSigned(folder, 'IP:127.0.0.1');
    const [port, clients, peers] = [await freePort(), await freePort(), await freePort()];
    const [etcd, peer] = [clients, peers].map((each) => `http://127.0.0.1:${each}`);
    this.#origin = `https://127.0.0.1:${port}`;
    this.#dispatcher = new Agent({ connect: { ca: readFileSync(cert) } });

    const daemon = (name: string, flags: object, ready: () => Promise<unknown>) => {
      const command = [name, ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`)];
      return new Daemon({ name, folder, command, ready, env: { GOGC: '400' } });
    };
    const store = {
      'listen-client-urls': etcd,
      'advertise-client-urls': etcd,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `default=${peer}`,
      'unsafe-no-fsync': true,
    };
    const server = {
      'etcd-servers': etcd,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': port,
      'tls-cert-file': cert,
      'tls-private-key-file': key,
      'token-auth-file': 'tokens',
      'service-account-issuer': 'test',
      'service-account-key-file': cert,
      'service-account-signing-key-file': key,
      'service-cluster-ip-range': '10.96.0.0/24',
      'endpoint-reconciler-type': 'none',
      'allow-privileged': true,
      'watch-cache': false,
    };
    this.#daemons = [
      daemon('etcd', store, () => fetch(`${etcd}/health`)),
      daemon('kube-apiserver', server, () => this.#call('GET', 'readyz')),
    ];
    for (const each of this.#daemons) await each.start();

    const kubeconfig = {
      'current-context': 'test',
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'admin', namespace: NAMESPACE } }],
      clusters: [{ name: 'test', cluster: { server: this.#origin, 'certificate-authority': cert } }],
      users: [{ name: 'admin', user: { token: this.#token } }],
    };
    writeFileSync(join(folder, 'kubeconfig'), JSON.stringify(kubeconfig), { mode: 0o600 });
    await this.#furnish();
  }

  /** The namespace admits only pods that meet the strictest Pod Security Standard. */
  async #furnish(): Promise<void> {
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await this.#call('POST', 'api/v1/namespaces', { metadata: { name: NAMESPACE, labels } });
    await this.create('serviceaccounts', { metadata: { name: 'default' } });

    // The Prometheus operator's kinds, without their schemas.
    for (const kind of ['ServiceMonitor', 'PrometheusRule']) {
      const [group, plural] = ['monitoring.coreos.com', `${kind.toLowerCase()}s`];
      const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
      const versions = [{ name: 'v1', served: true, storage: true, schema }];
      await this.#call('POST', 'apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
        metadata: { name: `${plural}.${group}` },
        spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
      });
    }
  }

  async stop(): Promise<void> {
    await this.#dispatcher?.destroy();
    await Promise.all(this.#daemons.map((daemon) => daemon.kill()));
  }

  /** Runs Helm on this cluster, with `values` as a file of overrides, and resolves to what it printed. */
  async helm(args: string[], values?: object): Promise<string> {
    const cluster = ['--kubeconfig', join(this.#folder, 'kubeconfig'), '--kube-context=test', '--namespace', NAMESPACE];
    const options = { env: { HOME: this.#folder }, input: JSON.stringify(values) };
    return (await execute('helm', [...args, ...cluster, ...(values ? ['--values', '-'] : [])], options)).stdout;
  }

  get = (kind: string, name: string) => this.#call('GET', this.#path(kind, `/${name}`));
  list = async (kind: string) => (await this.#call('GET', this.#path(kind))).items;
  create = (kind: string, object: object, query = '') => this.#call('POST', this.#path(kind, query), object);
  patch = (kind: string, name: string, changes: object) => this.#call('PATCH', this.#path(kind, `/${name}`), changes);

  /** Each object in the namespace, as `kind/name`. */
  async contents(): Promise<string[]> {
    const names = async (kind: string) => (await this.list(kind)).map(({ metadata }) => `${kind}/${metadata.name}`);
    return (await Promise.all(Object.values(GROUPS).flat().map(names))).flat();
  }

  #path(kind: string, rest = ''): string {
    return `${groupOf(kind)}/namespaces/${NAMESPACE}/${kind}${rest}`;
  }

  async #call(method: string, path: string, object?: object) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const { statusCode, body } = await request(`${this.#origin}/${path}`, {
      method,
      headers: { authorization: `Bearer ${this.#token}`, 'content-type': type },
      body: JSON.stringify(object),
      dispatcher: this.#dispatcher,
    });
    const text = await body.text();
    if (statusCode >= 300) throw new Error(`${method} ${path} got ${statusCode}: ${text}`);
    return text.startsWith('{') ? JSON.parse(text) : text;
  }
}
