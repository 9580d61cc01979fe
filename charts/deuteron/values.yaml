# Keys have the names and meanings of OpenStack-Helm's neutron chart, unless they are marked "ours".
# docs/install.md says which of that chart's keys have no effect here.

# Ours. For a cloud on which Neutron runs.
takeover:
  # The values are those of an OpenStack-Helm release, which stays. This release then has only the control services.
  beside: false
  # Installs nothing but the Job that runs `deuteron check`. Neutron may be running.
  check_only: false
  # Lets this chart replace OpenStack-Helm's in its own release, which deletes all that only that chart has.
  in_place: false
  # As the flag of `deuteron db upgrade`.
  rewrite_weak_vpn_policies: false

images:
  tags:
    # Ours. If it is set, every pod runs it, whatever the other tags name.
    deuteron: ''
    # Built from deploy/Dockerfile. Every pod runs it, unless it has a tag of its own below.
    neutron_server: deuteron:0.1.0
    neutron_rpc_server: ''
    neutron_db_sync: ''
    neutron_ovn_metadata: ''
    neutron_ovn_vpn: ''
  pull_policy: IfNotPresent
  # Ours. Names of existing Secrets.
  pull_secrets: []

# Sections of options, each written as in neutron.conf: $name is another option, and $$ a dollar sign.
# A list is joined with commas, and {type: multistring, values: [...]} repeats its key.
# Addresses and accounts that are not given here come from `endpoints`.
conf:
  neutron:
    DEFAULT:
      core_plugin: ml2
      service_plugins: ovn-router
      default_availability_zones: nova
      state_path: /var/lib/neutron
    keystone_authtoken:
      service_type: network
    oslo_messaging_notifications:
      driver: messagingv2
    # Except with takeover.beside, amqp_durable_queues and rabbit_transient_quorum_queue are true unless they are set.
    oslo_messaging_rabbit: {}
    oslo_middleware:
      enable_proxy_headers_parsing: true
    ovn:
      ovn_metadata_enabled: true
  plugins:
    ml2_conf:
      ml2:
        # Unless they are set, they follow network.backend. Without ovn, the pods that need OVN are left out.
        mechanism_drivers: ''
        type_drivers: flat,vlan,vxlan,geneve
        tenant_network_types: geneve
        extension_drivers: port_security
      ml2_type_flat:
        flat_networks: '*'
      ml2_type_geneve:
        vni_ranges: 1:65536
        max_header_size: 38
      ml2_type_vxlan:
        vni_ranges: 1:1000
  policy: {}
  neutron_vpnaas: {}
  taas_plugin: {}
  ovn_metadata_agent:
    DEFAULT:
      # Required, and the same as in Nova. Whoever knows it and reaches Nova can read any server's metadata.
      # metadata_proxy_shared_secret: ...
      metadata_proxy_user: '42424'
      metadata_proxy_group: '42424'
    ovs:
      ovsdb_connection: unix:/run/openvswitch/db.sock
  ovn_vpn_agent:
    ovs:
      ovsdb_connection: unix:/run/openvswitch/db.sock

# A host is a Service's name, in `namespace` or else the release's, or an IP address. `host_fqdn_override` replaces it.
# Names and passwords are plain text, with nothing to escape. No password has a default.
# Only the Jobs for a new cloud use the `admin` accounts, and each runs only if that password is set.
# In `hosts`, `host_fqdn_override`, `scheme`, `path` and each port, `internal` wins over `default`.
endpoints:
  cluster_domain_suffix: cluster.local
  network:
    hosts: { default: neutron-server }
    # public.host is the Ingress's host.
    host_fqdn_override: {}
    port:
      api: { default: 9696, service: 9696 }
  oslo_db:
    auth:
      admin: { username: root, password: '' }
      neutron: { username: neutron, password: '' }
    hosts: { default: mariadb }
    scheme: mysql+pymysql
    path: /neutron
    port:
      mysql: { default: 3306 }
  oslo_messaging:
    auth:
      admin: { username: rabbitmq, password: '' }
      neutron: { username: neutron, password: '' }
    # Lists each broker. With null, the Service is the only address.
    statefulset: { name: rabbitmq-rabbitmq, replicas: 2 }
    hosts: { default: rabbitmq }
    scheme: rabbit
    path: /neutron
    port:
      amqp: { default: 5672 }
      # The management API's.
      http: { default: 15672 }
      https: { default: 15671 }
  # As in OpenStack-Helm's ovn chart. To list a cluster's members, set conf.plugins.ml2_conf.ovn.ovn_nb_connection.
  ovn_ovsdb_nb:
    hosts: { default: ovn-ovsdb-nb }
    port:
      ovsdb: { default: 6641 }
  ovn_ovsdb_sb:
    hosts: { default: ovn-ovsdb-sb }
    port:
      ovsdb: { default: 6642 }
  identity:
    auth:
      admin:
        username: admin
        password: ''
        project_name: admin
        user_domain_name: default
        project_domain_name: default
      neutron: &account
        username: neutron
        password: ''
        project_name: service
        user_domain_name: service
        project_domain_name: service
        region_name: RegionOne
      nova: { <<: *account, username: neutron_nova }
      placement: { <<: *account, username: neutron_placement }
      designate: { <<: *account, username: neutron_designate }
      ironic: { <<: *account, username: neutron_ironic }
    hosts: { default: keystone, internal: keystone-api }
    scheme: { default: http }
    path: { default: /v3 }
    port:
      api: { default: 80, internal: 5000 }
  compute_metadata:
    hosts: { default: nova-metadata }
    scheme: { default: http }
    port:
      metadata: { default: 8775 }
  # The rest are found in Keystone's catalog. Their ports are here for the network policy.
  dns:
    port:
      api: { default: 9001 }
  compute:
    port:
      api: { default: 8774 }
  placement:
    port:
      api: { default: 8778 }

# Names of existing Secrets, each with tls.crt, tls.key and ca.crt as far as it needs them.
secrets:
  tls:
    # Trusted for Keystone, Nova and the other HTTPS peers.
    ca: ''
    # For tls.oslo_db and tls.oslo_messaging.
    client: { neutron: neutron-client }
    # Ours. The API serves HTTPS with it.
    server: ''
    # Ours. OVN's databases are reached over TLS with it.
    ovn: ''

tls:
  oslo_db: false
  oslo_messaging: false

# The label of the nodes on which each kind of pod runs. With an empty key, any node will do.
labels:
  server: &control { node_selector_key: openstack-control-plane, node_selector_value: enabled }
  rpc_server: *control
  job: *control
  test: *control
  agent:
    ovn_vpn: *control
  # The metadata agent's.
  ovs: { node_selector_key: openvswitch, node_selector_value: enabled }

annotations:
  pod:
    default: {}
    neutron_server: {}

pod:
  # `server` is the API gateway. The five after it are ours; of all but vpnaas, one copy is active.
  replicas:
    server: 2
    ovn_translator: 2
    port_status: 2
    agent_liveness: 2
    maintenance: 2
    vpnaas: 2
    rpc_server: 2
  # Ours. It takes the place of replicas.server.
  autoscaling:
    server: { enabled: false, min_replicas: 2, max_replicas: 8, cpu_utilization: 200 }
  resources:
    enabled: true
    # The limit leaves room above conf.neutron.deuteron.max_heap_size, which is 1024 MiB.
    server: &resources
      requests: { cpu: 250m, memory: 256Mi }
      limits: { memory: 1536Mi }
    ovn_translator: *resources
    port_status: &light
      requests: { cpu: 50m, memory: 160Mi }
      limits: { memory: 1536Mi }
    agent_liveness: *light
    maintenance: *light
    vpnaas: *light
    rpc_server: *light
    agent:
      ovn_metadata: *light
      ovn_vpn: *light
    jobs:
      # Ours. It compares all of Northbound with the database.
      check: *resources
      # Also for the Jobs of a new cloud.
      db_sync: *light
      tests: *light
  # For every service. The gateway's readiness and the others' are described in templates/_pod.tpl.
  probes:
    server:
      server:
        liveness:
          enabled: true
          params: { periodSeconds: 15, timeoutSeconds: 10, failureThreshold: 4 }
        readiness:
          enabled: true
          params: { periodSeconds: 5, timeoutSeconds: 5 }
  # For all but the node agents, which are privileged.
  security_context:
    neutron_server:
      pod:
        runAsUser: 42424
        runAsGroup: 42424
        seccompProfile: { type: RuntimeDefault }
      container:
        neutron_server:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: { drop: [ALL] }
  affinity:
    anti:
      type: { default: preferredDuringSchedulingIgnoredDuringExecution }
      topologyKey: { default: kubernetes.io/hostname }
      weight: { default: 10 }
  tolerations:
    neutron:
      enabled: false
      tolerations:
        - { key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule }
        - { key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule }
  lifecycle:
    upgrades:
      deployments:
        revision_history: 3
        pod_replacement_strategy: RollingUpdate
        rolling_update: { max_unavailable: 1, max_surge: 1 }
      daemonsets:
        pod_replacement_strategy: RollingUpdate
        ovn_metadata_agent: { max_unavailable: 1, min_ready_seconds: 0 }
        ovn_vpn_agent: { max_unavailable: 1, min_ready_seconds: 0 }
    # Such as `server: { min_available: 2 }`. Otherwise one pod of each service may be evicted at a time.
    disruption_budget: {}
    termination_grace_period:
      server: { timeout: 30 }
  # The VPN agent goes by its node's full name, which must be the hostname of its chassis.
  use_fqdn: { neutron_agent: true }

  # The next three, and annotations.pod, take the keys neutron_server, neutron_rpc_server, neutron_db_sync,
  # neutron_ovn_metadata_agent and ovn_vpn_agent. All but the agents fall back on neutron_server.

  # Existing Secrets and ConfigMaps whose *.conf files win over `conf`: `neutron_server: [{ secret: { name: x } }]`.
  etcSources: {}
  # `neutron_server: { neutron_server: { volumes: [], volumeMounts: [] } }`
  mounts: {}
  priorityClassName: {}

  # Sidecars of the gateway, and their volumes.
  extraContainers: { neutron_server: [] }
  extraVolumes: { neutron_server: [] }

network:
  backend: [ovn]
  server:
    # A sidecar's port, to which the Service then leads.
    target_port: null
    # Ours. More ports of the Service, for sidecars: `[{ name: q-policy, port: 9697 }]`.
    extra_ports: []
    node_port: { enabled: false, port: 30096 }
    external_policy_local: false
    # Ours. For manifests.ingress_server.
    ingress: { class_name: '', tls_secret: '', annotations: {} }

# For manifests.network_policy.
network_policy:
  neutron:
    # Rules for what may reach the gateway.
    ingress: [{}]
    # Rules beside DNS and the ports in `endpoints`. With [], nothing else is allowed.
    egress: [{}]
  # Ours. The peers that may read health and metrics; with [], any.
  metrics:
    from: []

# Ours. For the last three manifests.
monitoring:
  interval: 30s
  # What your Prometheus selects ServiceMonitors and PrometheusRules by.
  labels: {}
  dashboard_labels: { grafana_dashboard: '1' }

manifests:
  deployment_server: true
  # For DHCP agents. A mechanism driver other than ovn brings rpc-server by itself.
  deployment_rpc_server: false
  daemonset_ovn_metadata_agent: true
  daemonset_ovn_vpn_agent: false
  # For a new cloud. job_ks_endpoints also makes the catalog's service.
  job_db_init: true
  job_rabbit_init: true
  job_ks_user: true
  job_ks_endpoints: true
  job_db_sync: true
  # The API serves HTTPS with the certificate in endpoints.network.host_fqdn_override.default.tls.
  certificates: false
  service_server: true
  pdb_server: true
  network_policy: false
  # Ours.
  job_check: true
  ingress_server: false
  service_monitor: false
  prometheus_rule: false
  grafana_dashboard: false

# More objects, as a list or a map. They may hold templates.
extraObjects: {}
