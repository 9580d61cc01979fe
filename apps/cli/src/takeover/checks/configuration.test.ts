import 'reflect-metadata';
import { Config } from '@deuteron/platform/runtime';
import { reviewConfiguration } from './configuration.js';
import { checkIgnoredOptions } from './ignored-options.js';

const ENDPOINTS = '[DEFAULT]\nauth_strategy = noauth\n[database]\nconnection = mysql://localhost/neutron\n';
const review = (ini) => reviewConfiguration(Config.fromText(ENDPOINTS + ini));

const deployment = (plugins, mechanisms, types, extensions, more = '') => `
[DEFAULT]
service_plugins = ${plugins}
${more}
[ml2]
mechanism_drivers = ${mechanisms}
type_drivers = ${types}
tenant_network_types = ${mechanisms.includes('ovn') ? 'geneve' : 'vxlan'}
extension_drivers = ${extensions}
[ml2_type_geneve]
vni_ranges = 1:65536
max_header_size = 38
[ml2_type_vxlan]
vni_ranges = 1:1000`;

const VRRP = 'l3_ha = true\nmax_l3_agents_per_router = 2\nl3_ha_network_type = vxlan\ninterface_driver =';
const ZONES = `network_scheduler_driver = neutron.scheduler.dhcp_agent_scheduler.AZAwareWeightScheduler
router_scheduler_driver = neutron.scheduler.l3_agent_scheduler.AZLeastRoutersScheduler`;
const STREAMS = `[oslo_messaging_rabbit]
use_queue_manager = true
rabbit_quorum_queue = true
rabbit_stream_fanout = true
rabbit_transient_quorum_queue = true
rabbit_qos_prefetch_count = 1`;
const BLANKS = `[nova]
cafile =
[oslo_messaging_notifications]
topics =
[ml2_type_vlan]
network_vlan_ranges =
[ml2_type_flat]
flat_networks = public,
[ovn]
dns_servers =
ovn_dhcp4_global_options =`;

it.each([
  ['kolla-ansible', 'router', 'openvswitch,l2population', 'flat,vlan,vxlan', 'port_security', `${STREAMS}\n${BLANKS}`],
  ['kolla-ansible with OVN', 'ovn-router', 'ovn', 'flat,vlan,vxlan,geneve', 'port_security', BLANKS],
  ['OpenStack-Helm', 'router', 'openvswitch,l2population', 'flat,vlan,vxlan,local', 'port_security', VRRP],
  [
    'OpenStack-Helm with OVN',
    'ovn-router',
    'ovn',
    'flat,vxlan,geneve',
    'port_security',
    `${VRRP}\nrouter_distributed = true`,
  ],
  [
    'OpenStack-Ansible',
    'ovn-router',
    'ovn',
    'geneve,vlan,flat',
    'port_security',
    '[quotas]\nquota_driver = neutron.db.quota.driver.DbQuotaDriver',
  ],
  [
    'neutron-operator',
    'qos,ovn-router,trunk,segments,port_forwarding,log',
    'ovn',
    'local,flat,vlan,geneve',
    'qos,port_security,dns_domain_ports',
    '',
  ],
  [
    'Genestack',
    'ovn-router,ovn-vpnaas,qos,trunk,segments,firewall_v2',
    'ovn',
    'flat,vlan,geneve',
    'port_security,qos,fwaas_v2',
    ZONES,
  ],
  [
    'Sunbeam',
    'segments,ovn-router,port_forwarding,trunk,network_segment_range',
    'sriovnicswitch,ovn',
    'geneve,vlan,flat',
    'port_security,qos,port_forwarding',
    ZONES,
  ],
])('accepts the plugins, drivers and habits of %s', async (_tool, plugins, mechanisms, types, extensions, more) => {
  expect((await review(deployment(plugins, mechanisms, types, extensions, more))).faults).toEqual([]);
});

it('finds every fault in one run, and warns of the names that it skips', async () => {
  const more = 'ipam_driver = infoblox\nbind_port = high';
  const { faults, warnings } = await review(
    deployment('bgpvpn,ovn-router,sfc', 'ovn,cisco', 'geneve,stt', 'qos,fancy', more),
  );

  expect(faults.map((fault) => /names \w+|ipam_driver|bind_port/.exec(fault)?.[0]).sort()).toEqual([
    'bind_port',
    'ipam_driver',
    'names bgpvpn',
    'names cisco',
    'names sfc',
  ]);
  expect(warnings.map((warning) => /\w+ names \w+/.exec(warning)?.[0]).sort()).toEqual([
    'extension_drivers names fancy',
    'type_drivers names stt',
  ]);
});

it.each([
  ['[oslo_messaging_rabbit]\nrabbit_quorum_queues = true', 'did you mean [oslo_messaging_rabbit] rabbit_quorum_queue?'],
  ['[quotas]\nquota_prot = 5', 'did you mean [quotas] quota_port?'],
  ['[DEFAULT]\novn_nb_connection = tcp:db:6641', 'did you mean [ovn] ovn_nb_connection?'],
  ['[DEFAULT]\nuse_syslog = true', 'logs go to'],
  ['[DEFAULT]\nuse_syslog = False', undefined],
  ['[quotas]\nquota_pool = 10', undefined],
  ['[cache]\nenabled = true', undefined],
])('remarks on the ignored option %j only if it matters', (ini, remark) => {
  expect(checkIgnoredOptions(Config.fromText(ini)).items).toEqual(remark && [expect.stringContaining(remark)]);
});
