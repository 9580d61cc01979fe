// The files of a chart that stands for OpenStack-Helm's: it has the same names for its objects and its switches.
const labels = (component) => ({ application: 'neutron', component });

function workload(kind: string, name: string) {
  const template = { metadata: { labels: labels(name) }, spec: { containers: [{ name, image: 'neutron:2026.1' }] } };
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name },
    spec: { selector: { matchLabels: labels(name) }, template },
  };
}

const site = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'site' } };
const OBJECTS = {
  deployment_server: workload('Deployment', 'neutron-server'),
  daemonset_ovn_metadata_agent: workload('DaemonSet', 'neutron-ovn-metadata-agent'),
  configmap_etc: { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'neutron-etc' } },
  service_server: {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'neutron-server' },
    spec: { selector: labels('neutron-server'), ports: [{ name: 'q-api', port: 9696 }] },
  },
};

export const OPENSTACK_HELM = {
  'Chart.yaml': 'apiVersion: v2\nname: neutron\nversion: 2026.1.0\n',
  'values.yaml': JSON.stringify({
    images: { tags: { neutron_server: 'neutron:2026.1', neutron_db_sync: 'neutron:2026.1' } },
    manifests: Object.fromEntries(Object.keys(OBJECTS).map((name) => [name, true])),
    extraObjects: [site],
  }),
  'templates/objects.yaml': [
    ...Object.entries(OBJECTS).map(
      ([name, object]) => `{{ if .Values.manifests.${name} }}\n${JSON.stringify(object)}\n{{ end }}`,
    ),
    JSON.stringify(site),
  ].join('\n---\n'),
};
