const UTF8MB3 = 'ENGINE=InnoDB DEFAULT CHARSET=utf8mb3 COLLATE=utf8mb3_general_ci';

/** The tables of Neutron and VPNaaS 2026.2, also those that we never use, so that Neutron can take the database over. */
export const NEUTRON_TABLES = `
CREATE TABLE IF NOT EXISTS address_associations (
  address varchar(64) NOT NULL,
  address_group_id varchar(36) NOT NULL,
  PRIMARY KEY (address,address_group_id),
  KEY address_group_id (address_group_id),
  CONSTRAINT address_associations_ibfk_1 FOREIGN KEY (address_group_id) REFERENCES address_groups (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS address_groups (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  name varchar(255) DEFAULT NULL,
  standard_attr_id bigint(20) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_address_groups0standard_attr_id (standard_attr_id),
  KEY ix_address_groups_project_id (project_id),
  CONSTRAINT address_groups_ibfk_1 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS address_scopes (
  id varchar(36) NOT NULL,
  name varchar(255) NOT NULL,
  project_id varchar(255) DEFAULT NULL,
  shared tinyint(1) NOT NULL DEFAULT 0,
  ip_version int(11) NOT NULL,
  PRIMARY KEY (id),
  KEY ix_address_scopes_project_id (project_id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS addressgrouprbacs (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  target_project varchar(255) NOT NULL,
  action varchar(255) NOT NULL,
  object_id varchar(36) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_addressgrouprbacs0target_project0object_id0action (target_project,object_id,action),
  KEY object_id (object_id),
  KEY ix_addressgrouprbacs_project_id (project_id),
  KEY ix_addressgrouprbacs_action (action),
  KEY ix_addressgrouprbacs_target_project (target_project),
  CONSTRAINT addressgrouprbacs_ibfk_1 FOREIGN KEY (object_id) REFERENCES address_groups (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS addressscoperbacs (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  target_project varchar(255) NOT NULL,
  action varchar(255) NOT NULL,
  object_id varchar(36) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_addressscoperbacs0target_project0object_id0action (target_project,object_id,action),
  KEY object_id (object_id),
  KEY ix_addressscoperbacs_project_id (project_id),
  KEY ix_addressscoperbacs_action (action),
  KEY ix_addressscoperbacs_target_project (target_project),
  CONSTRAINT addressscoperbacs_ibfk_1 FOREIGN KEY (object_id) REFERENCES address_scopes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS agents (
  id varchar(36) NOT NULL,
  agent_type varchar(255) NOT NULL,
  \`binary\` varchar(255) NOT NULL,
  topic varchar(255) NOT NULL,
  host varchar(255) NOT NULL,
  admin_state_up tinyint(1) NOT NULL DEFAULT 1,
  created_at datetime NOT NULL,
  started_at datetime NOT NULL,
  heartbeat_timestamp datetime NOT NULL,
  description varchar(255) DEFAULT NULL,
  configurations varchar(4095) NOT NULL,
  \`load\` int(11) NOT NULL DEFAULT 0,
  availability_zone varchar(255) DEFAULT NULL,
  resource_versions varchar(8191) DEFAULT NULL,
  resources_synced tinyint(1) DEFAULT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_agents0agent_type0host (agent_type,host),
  KEY ix_agents_host (host)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS alembic_version (
  version_num varchar(32) NOT NULL,
  PRIMARY KEY (version_num)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS alembic_version_vpnaas (
  version_num varchar(32) NOT NULL,
  PRIMARY KEY (version_num)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS allowedaddresspairs (
  port_id varchar(36) NOT NULL,
  mac_address varchar(32) NOT NULL,
  ip_address varchar(64) NOT NULL,
  PRIMARY KEY (port_id,mac_address,ip_address),
  CONSTRAINT allowedaddresspairs_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS auto_allocated_topologies (
  project_id varchar(255) NOT NULL,
  network_id varchar(36) NOT NULL,
  router_id varchar(36) DEFAULT NULL,
  PRIMARY KEY (project_id),
  KEY network_id (network_id),
  KEY router_id (router_id),
  CONSTRAINT auto_allocated_topologies_ibfk_1 FOREIGN KEY (network_id) REFERENCES networks (id) ON DELETE CASCADE,
  CONSTRAINT auto_allocated_topologies_ibfk_2 FOREIGN KEY (router_id) REFERENCES routers (id) ON DELETE SET NULL
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS bgp_peers (
  id varchar(36) NOT NULL,
  name varchar(255) NOT NULL,
  auth_type varchar(16) NOT NULL,
  password varchar(255) DEFAULT NULL,
  peer_ip varchar(64) NOT NULL,
  remote_as int(11) NOT NULL,
  tenant_id varchar(255) DEFAULT NULL,
  PRIMARY KEY (id),
  KEY ix_bgp_peers_tenant_id (tenant_id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS bgp_speaker_dragent_bindings (
  agent_id varchar(36) NOT NULL,
  bgp_speaker_id varchar(36) NOT NULL,
  PRIMARY KEY (agent_id),
  KEY bgp_speaker_id (bgp_speaker_id),
  CONSTRAINT bgp_speaker_dragent_bindings_ibfk_1 FOREIGN KEY (agent_id) REFERENCES agents (id) ON DELETE CASCADE,
  CONSTRAINT bgp_speaker_dragent_bindings_ibfk_2 FOREIGN KEY (bgp_speaker_id) REFERENCES bgp_speakers (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS bgp_speaker_network_bindings (
  bgp_speaker_id varchar(36) NOT NULL,
  network_id varchar(36) NOT NULL,
  ip_version int(11) NOT NULL,
  PRIMARY KEY (network_id,bgp_speaker_id,ip_version),
  KEY bgp_speaker_id (bgp_speaker_id),
  CONSTRAINT bgp_speaker_network_bindings_ibfk_1 FOREIGN KEY (bgp_speaker_id) REFERENCES bgp_speakers (id) ON DELETE CASCADE,
  CONSTRAINT bgp_speaker_network_bindings_ibfk_2 FOREIGN KEY (network_id) REFERENCES networks (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS bgp_speaker_peer_bindings (
  bgp_speaker_id varchar(36) NOT NULL,
  bgp_peer_id varchar(36) NOT NULL,
  PRIMARY KEY (bgp_speaker_id,bgp_peer_id),
  KEY bgp_peer_id (bgp_peer_id),
  CONSTRAINT bgp_speaker_peer_bindings_ibfk_1 FOREIGN KEY (bgp_speaker_id) REFERENCES bgp_speakers (id) ON DELETE CASCADE,
  CONSTRAINT bgp_speaker_peer_bindings_ibfk_2 FOREIGN KEY (bgp_peer_id) REFERENCES bgp_peers (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS bgp_speakers (
  id varchar(36) NOT NULL,
  name varchar(255) NOT NULL,
  local_as int(11) NOT NULL,
  ip_version int(11) NOT NULL,
  tenant_id varchar(255) DEFAULT NULL,
  advertise_floating_ip_host_routes tinyint(1) NOT NULL,
  advertise_tenant_networks tinyint(1) NOT NULL,
  PRIMARY KEY (id),
  KEY ix_bgp_speakers_tenant_id (tenant_id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS conntrack_helpers (
  id varchar(36) NOT NULL,
  router_id varchar(36) NOT NULL,
  protocol varchar(40) NOT NULL,
  port int(11) NOT NULL,
  helper varchar(64) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_conntrack_helpers0router_id0protocol0port0helper (router_id,protocol,port,helper),
  CONSTRAINT conntrack_helpers_ibfk_1 FOREIGN KEY (router_id) REFERENCES routers (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS default_security_group (
  project_id varchar(255) NOT NULL,
  security_group_id varchar(36) NOT NULL,
  PRIMARY KEY (project_id),
  KEY security_group_id (security_group_id),
  CONSTRAINT default_security_group_ibfk_1 FOREIGN KEY (security_group_id) REFERENCES securitygroups (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS dnsnameservers (
  address varchar(128) NOT NULL,
  subnet_id varchar(36) NOT NULL,
  \`order\` int(11) NOT NULL DEFAULT 0,
  PRIMARY KEY (address,subnet_id),
  KEY subnet_id (subnet_id),
  CONSTRAINT dnsnameservers_ibfk_1 FOREIGN KEY (subnet_id) REFERENCES subnets (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS dvr_fip_gateway_port_network (
  network_id varchar(36) NOT NULL,
  agent_id varchar(36) NOT NULL,
  PRIMARY KEY (network_id,agent_id),
  KEY agent_id (agent_id),
  CONSTRAINT dvr_fip_gateway_port_network_ibfk_1 FOREIGN KEY (network_id) REFERENCES networks (id) ON DELETE CASCADE,
  CONSTRAINT dvr_fip_gateway_port_network_ibfk_2 FOREIGN KEY (agent_id) REFERENCES agents (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS dvr_host_macs (
  host varchar(255) NOT NULL,
  mac_address varchar(32) NOT NULL,
  PRIMARY KEY (host),
  UNIQUE KEY mac_address (mac_address)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS evpn_advertised_ports (
  port_id varchar(36) NOT NULL,
  network_id varchar(36) NOT NULL,
  PRIMARY KEY (port_id),
  KEY port_id (port_id,network_id),
  KEY network_id (network_id),
  CONSTRAINT evpn_advertised_ports_ibfk_1 FOREIGN KEY (port_id, network_id) REFERENCES ports (id, network_id) ON DELETE CASCADE,
  CONSTRAINT evpn_advertised_ports_ibfk_2 FOREIGN KEY (network_id) REFERENCES evpn_networks (network_id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS evpn_l3_instances (
  router_id varchar(36) NOT NULL,
  mapping_id varchar(36) NOT NULL,
  PRIMARY KEY (router_id),
  UNIQUE KEY mapping_id (mapping_id),
  CONSTRAINT evpn_l3_instances_ibfk_1 FOREIGN KEY (router_id) REFERENCES routers (id),
  CONSTRAINT evpn_l3_instances_ibfk_2 FOREIGN KEY (mapping_id) REFERENCES vni_vlan_mapping (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS evpn_networks (
  network_id varchar(36) NOT NULL,
  router_id varchar(36) NOT NULL,
  PRIMARY KEY (network_id),
  KEY router_id (router_id),
  CONSTRAINT evpn_networks_ibfk_1 FOREIGN KEY (network_id) REFERENCES networks (id),
  CONSTRAINT evpn_networks_ibfk_2 FOREIGN KEY (router_id) REFERENCES evpn_l3_instances (router_id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS externalnetworks (
  network_id varchar(36) NOT NULL,
  is_default tinyint(1) NOT NULL DEFAULT 0,
  PRIMARY KEY (network_id),
  CONSTRAINT externalnetworks_ibfk_1 FOREIGN KEY (network_id) REFERENCES networks (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS extradhcpopts (
  id varchar(36) NOT NULL,
  port_id varchar(36) NOT NULL,
  opt_name varchar(64) NOT NULL,
  opt_value varchar(255) NOT NULL,
  ip_version int(11) NOT NULL DEFAULT 4,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_extradhcpopts0portid0optname0ipversion (port_id,opt_name,ip_version),
  CONSTRAINT extradhcpopts_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS flavors (
  id varchar(36) NOT NULL,
  name varchar(255) DEFAULT NULL,
  description varchar(1024) DEFAULT NULL,
  enabled tinyint(1) NOT NULL DEFAULT 1,
  service_type varchar(36) DEFAULT NULL,
  PRIMARY KEY (id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS flavorserviceprofilebindings (
  service_profile_id varchar(36) NOT NULL,
  flavor_id varchar(36) NOT NULL,
  PRIMARY KEY (service_profile_id,flavor_id),
  KEY flavorserviceprofilebindings_ibfk_2 (flavor_id),
  CONSTRAINT flavorserviceprofilebindings_ibfk_1 FOREIGN KEY (service_profile_id) REFERENCES serviceprofiles (id) ON DELETE CASCADE,
  CONSTRAINT flavorserviceprofilebindings_ibfk_2 FOREIGN KEY (flavor_id) REFERENCES flavors (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS floatingipdnses (
  floatingip_id varchar(36) NOT NULL,
  dns_name varchar(255) NOT NULL,
  dns_domain varchar(255) NOT NULL,
  published_dns_name varchar(255) NOT NULL,
  published_dns_domain varchar(255) NOT NULL,
  PRIMARY KEY (floatingip_id),
  CONSTRAINT floatingipdnses_ibfk_1 FOREIGN KEY (floatingip_id) REFERENCES floatingips (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS floatingips (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  floating_ip_address varchar(64) NOT NULL,
  floating_network_id varchar(36) NOT NULL,
  floating_port_id varchar(36) NOT NULL,
  fixed_port_id varchar(36) DEFAULT NULL,
  fixed_ip_address varchar(64) DEFAULT NULL,
  router_id varchar(36) DEFAULT NULL,
  last_known_router_id varchar(36) DEFAULT NULL,
  status varchar(16) DEFAULT NULL,
  standard_attr_id bigint(20) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_floatingips0standard_attr_id (standard_attr_id),
  UNIQUE KEY uniq_floatingips0floatingnetworkid0fixedportid0fixedipaddress (floating_network_id,fixed_port_id,fixed_ip_address),
  KEY fixed_port_id (fixed_port_id),
  KEY floating_port_id (floating_port_id),
  KEY router_id (router_id),
  KEY ix_floatingips_project_id (project_id),
  CONSTRAINT floatingips_ibfk_1 FOREIGN KEY (fixed_port_id) REFERENCES ports (id),
  CONSTRAINT floatingips_ibfk_2 FOREIGN KEY (floating_port_id) REFERENCES ports (id) ON DELETE CASCADE,
  CONSTRAINT floatingips_ibfk_3 FOREIGN KEY (router_id) REFERENCES routers (id),
  CONSTRAINT floatingips_ibfk_4 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ha_router_agent_port_bindings (
  port_id varchar(36) NOT NULL,
  router_id varchar(36) NOT NULL,
  l3_agent_id varchar(36) DEFAULT NULL,
  state enum('active','standby','unknown') DEFAULT 'standby',
  PRIMARY KEY (port_id),
  UNIQUE KEY uniq_ha_router_agent_port_bindings0port_id0l3_agent_id (router_id,l3_agent_id),
  KEY l3_agent_id (l3_agent_id),
  CONSTRAINT ha_router_agent_port_bindings_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE,
  CONSTRAINT ha_router_agent_port_bindings_ibfk_2 FOREIGN KEY (router_id) REFERENCES routers (id) ON DELETE CASCADE,
  CONSTRAINT ha_router_agent_port_bindings_ibfk_3 FOREIGN KEY (l3_agent_id) REFERENCES agents (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ha_router_networks (
  project_id varchar(255) NOT NULL,
  network_id varchar(36) NOT NULL,
  PRIMARY KEY (project_id,network_id),
  UNIQUE KEY uniq_ha_router_networks0project_id (project_id),
  KEY network_id (network_id),
  CONSTRAINT ha_router_networks_ibfk_1 FOREIGN KEY (network_id) REFERENCES networks (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ha_router_vrid_allocations (
  network_id varchar(36) NOT NULL,
  vr_id int(11) NOT NULL,
  PRIMARY KEY (network_id,vr_id),
  CONSTRAINT ha_router_vrid_allocations_ibfk_1 FOREIGN KEY (network_id) REFERENCES networks (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ikepolicies (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  name varchar(255) DEFAULT NULL,
  description varchar(255) DEFAULT NULL,
  auth_algorithm enum('sha256','sha384','sha512','aes-xcbc','aes-cmac') NOT NULL,
  encryption_algorithm enum('aes-128','aes-192','aes-256','aes-128-ctr','aes-192-ctr','aes-256-ctr','aes-128-ccm-8','aes-192-ccm-8','aes-256-ccm-8','aes-128-ccm-12','aes-192-ccm-12','aes-256-ccm-12','aes-128-ccm-16','aes-192-ccm-16','aes-256-ccm-16','aes-128-gcm-8','aes-192-gcm-8','aes-256-gcm-8','aes-128-gcm-12','aes-192-gcm-12','aes-256-gcm-12','aes-128-gcm-16','aes-192-gcm-16','aes-256-gcm-16') NOT NULL,
  phase1_negotiation_mode enum('main','aggressive') NOT NULL,
  lifetime_units enum('seconds','kilobytes') NOT NULL,
  lifetime_value int(11) NOT NULL,
  ike_version enum('v1','v2') NOT NULL,
  pfs enum('group2','group5','group14','group15','group16','group17','group18','group19','group20','group21','group22','group23','group24','group25','group26','group27','group28','group29','group30','group31') NOT NULL,
  PRIMARY KEY (id),
  KEY ix_ikepolicies_project_id (project_id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ipallocationpools (
  id varchar(36) NOT NULL,
  subnet_id varchar(36) DEFAULT NULL,
  first_ip varchar(64) NOT NULL,
  last_ip varchar(64) NOT NULL,
  PRIMARY KEY (id),
  KEY subnet_id (subnet_id),
  CONSTRAINT ipallocationpools_ibfk_1 FOREIGN KEY (subnet_id) REFERENCES subnets (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ipallocations (
  port_id varchar(36) DEFAULT NULL,
  ip_address varchar(64) NOT NULL,
  subnet_id varchar(36) NOT NULL,
  network_id varchar(36) NOT NULL,
  PRIMARY KEY (ip_address,subnet_id,network_id),
  KEY network_id (network_id),
  KEY port_id (port_id),
  KEY subnet_id (subnet_id),
  CONSTRAINT ipallocations_ibfk_1 FOREIGN KEY (network_id) REFERENCES networks (id) ON DELETE CASCADE,
  CONSTRAINT ipallocations_ibfk_2 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE,
  CONSTRAINT ipallocations_ibfk_3 FOREIGN KEY (subnet_id) REFERENCES subnets (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ipamallocationpools (
  id varchar(36) NOT NULL,
  ipam_subnet_id varchar(36) NOT NULL,
  first_ip varchar(64) NOT NULL,
  last_ip varchar(64) NOT NULL,
  PRIMARY KEY (id),
  KEY ipam_subnet_id (ipam_subnet_id),
  CONSTRAINT ipamallocationpools_ibfk_1 FOREIGN KEY (ipam_subnet_id) REFERENCES ipamsubnets (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ipamallocations (
  ip_address varchar(64) NOT NULL,
  status varchar(36) DEFAULT NULL,
  ipam_subnet_id varchar(36) NOT NULL,
  PRIMARY KEY (ip_address,ipam_subnet_id),
  KEY ipam_subnet_id (ipam_subnet_id),
  CONSTRAINT ipamallocations_ibfk_1 FOREIGN KEY (ipam_subnet_id) REFERENCES ipamsubnets (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ipamsubnets (
  id varchar(36) NOT NULL,
  neutron_subnet_id varchar(36) DEFAULT NULL,
  PRIMARY KEY (id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ipsec_site_connections (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  name varchar(255) DEFAULT NULL,
  description varchar(255) DEFAULT NULL,
  peer_address varchar(255) NOT NULL,
  peer_id varchar(255) NOT NULL,
  route_mode varchar(8) NOT NULL,
  mtu int(11) NOT NULL,
  initiator enum('bi-directional','response-only') NOT NULL,
  auth_mode varchar(16) NOT NULL,
  psk varchar(255) NOT NULL,
  dpd_action enum('hold','clear','restart','disabled','restart-by-peer') NOT NULL,
  dpd_interval int(11) NOT NULL,
  dpd_timeout int(11) NOT NULL,
  status varchar(16) NOT NULL,
  admin_state_up tinyint(1) NOT NULL,
  vpnservice_id varchar(36) NOT NULL,
  ipsecpolicy_id varchar(36) NOT NULL,
  ikepolicy_id varchar(36) NOT NULL,
  local_ep_group_id varchar(36) DEFAULT NULL,
  peer_ep_group_id varchar(36) DEFAULT NULL,
  local_id varchar(255) DEFAULT NULL,
  PRIMARY KEY (id),
  KEY vpnservice_id (vpnservice_id),
  KEY ipsecpolicy_id (ipsecpolicy_id),
  KEY ikepolicy_id (ikepolicy_id),
  KEY local_ep_group_id (local_ep_group_id),
  KEY peer_ep_group_id (peer_ep_group_id),
  KEY ix_ipsec_site_connections_project_id (project_id),
  CONSTRAINT ipsec_site_connections_ibfk_1 FOREIGN KEY (vpnservice_id) REFERENCES vpnservices (id),
  CONSTRAINT ipsec_site_connections_ibfk_2 FOREIGN KEY (ipsecpolicy_id) REFERENCES ipsecpolicies (id),
  CONSTRAINT ipsec_site_connections_ibfk_3 FOREIGN KEY (ikepolicy_id) REFERENCES ikepolicies (id),
  CONSTRAINT ipsec_site_connections_ibfk_4 FOREIGN KEY (local_ep_group_id) REFERENCES vpn_endpoint_groups (id),
  CONSTRAINT ipsec_site_connections_ibfk_5 FOREIGN KEY (peer_ep_group_id) REFERENCES vpn_endpoint_groups (id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ipsecpeercidrs (
  cidr varchar(32) NOT NULL,
  ipsec_site_connection_id varchar(36) NOT NULL,
  PRIMARY KEY (cidr,ipsec_site_connection_id),
  KEY ipsec_site_connection_id (ipsec_site_connection_id),
  CONSTRAINT ipsecpeercidrs_ibfk_1 FOREIGN KEY (ipsec_site_connection_id) REFERENCES ipsec_site_connections (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ipsecpolicies (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  name varchar(255) DEFAULT NULL,
  description varchar(255) DEFAULT NULL,
  transform_protocol enum('esp','ah','ah-esp') NOT NULL,
  auth_algorithm enum('sha256','sha384','sha512','aes-xcbc','aes-cmac') NOT NULL,
  encryption_algorithm enum('aes-128','aes-192','aes-256','aes-128-ctr','aes-192-ctr','aes-256-ctr','aes-128-ccm-8','aes-192-ccm-8','aes-256-ccm-8','aes-128-ccm-12','aes-192-ccm-12','aes-256-ccm-12','aes-128-ccm-16','aes-192-ccm-16','aes-256-ccm-16','aes-128-gcm-8','aes-192-gcm-8','aes-256-gcm-8','aes-128-gcm-12','aes-192-gcm-12','aes-256-gcm-12','aes-128-gcm-16','aes-192-gcm-16','aes-256-gcm-16') NOT NULL,
  encapsulation_mode enum('tunnel','transport') NOT NULL,
  lifetime_units enum('seconds','kilobytes') NOT NULL,
  lifetime_value int(11) NOT NULL,
  pfs enum('group2','group5','group14','group15','group16','group17','group18','group19','group20','group21','group22','group23','group24','group25','group26','group27','group28','group29','group30','group31') NOT NULL,
  PRIMARY KEY (id),
  KEY ix_ipsecpolicies_project_id (project_id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS local_ip_associations (
  local_ip_id varchar(36) NOT NULL,
  fixed_port_id varchar(36) NOT NULL,
  fixed_ip varchar(64) NOT NULL,
  PRIMARY KEY (local_ip_id,fixed_port_id),
  KEY fixed_port_id (fixed_port_id),
  CONSTRAINT local_ip_associations_ibfk_1 FOREIGN KEY (local_ip_id) REFERENCES local_ips (id),
  CONSTRAINT local_ip_associations_ibfk_2 FOREIGN KEY (fixed_port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS local_ips (
  id varchar(36) NOT NULL,
  standard_attr_id bigint(20) NOT NULL,
  name varchar(255) DEFAULT NULL,
  project_id varchar(255) DEFAULT NULL,
  local_port_id varchar(36) NOT NULL,
  network_id varchar(36) NOT NULL,
  local_ip_address varchar(64) NOT NULL,
  ip_mode varchar(32) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY standard_attr_id (standard_attr_id),
  KEY local_port_id (local_port_id),
  KEY ix_local_ips_project_id (project_id),
  CONSTRAINT local_ips_ibfk_1 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE,
  CONSTRAINT local_ips_ibfk_2 FOREIGN KEY (local_port_id) REFERENCES ports (id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS logs (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  standard_attr_id bigint(20) NOT NULL,
  name varchar(255) DEFAULT NULL,
  resource_type varchar(36) NOT NULL,
  resource_id varchar(36) DEFAULT NULL,
  target_id varchar(36) DEFAULT NULL,
  event varchar(255) NOT NULL,
  enabled tinyint(1) DEFAULT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY standard_attr_id (standard_attr_id),
  KEY ix_logs_resource_id (resource_id),
  KEY ix_logs_target_id (target_id),
  KEY ix_logs_project_id (project_id),
  CONSTRAINT logs_ibfk_1 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS meteringlabelrules (
  id varchar(36) NOT NULL,
  direction enum('ingress','egress') DEFAULT NULL,
  remote_ip_prefix varchar(64) DEFAULT NULL,
  metering_label_id varchar(36) NOT NULL,
  excluded tinyint(1) DEFAULT 0,
  source_ip_prefix varchar(64) DEFAULT NULL,
  destination_ip_prefix varchar(64) DEFAULT NULL,
  PRIMARY KEY (id),
  KEY metering_label_id (metering_label_id),
  CONSTRAINT meteringlabelrules_ibfk_1 FOREIGN KEY (metering_label_id) REFERENCES meteringlabels (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS meteringlabels (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  name varchar(255) DEFAULT NULL,
  description varchar(1024) DEFAULT NULL,
  shared tinyint(1) DEFAULT 0,
  PRIMARY KEY (id),
  KEY ix_meteringlabels_project_id (project_id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ml2_distributed_port_bindings (
  port_id varchar(36) NOT NULL,
  host varchar(255) NOT NULL,
  router_id varchar(36) DEFAULT NULL,
  vif_type varchar(64) NOT NULL,
  vif_details varchar(4095) NOT NULL DEFAULT '',
  vnic_type varchar(64) NOT NULL DEFAULT 'normal',
  profile varchar(4095) NOT NULL DEFAULT '',
  status varchar(16) NOT NULL,
  PRIMARY KEY (port_id,host),
  CONSTRAINT ml2_distributed_port_bindings_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ml2_flat_allocations (
  physical_network varchar(64) NOT NULL,
  PRIMARY KEY (physical_network)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ml2_geneve_allocations (
  geneve_vni int(11) NOT NULL,
  allocated tinyint(1) NOT NULL DEFAULT 0,
  PRIMARY KEY (geneve_vni),
  KEY ix_ml2_geneve_allocations_allocated (allocated)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ml2_geneve_endpoints (
  ip_address varchar(64) NOT NULL,
  host varchar(255) DEFAULT NULL,
  PRIMARY KEY (ip_address),
  UNIQUE KEY unique_ml2_geneve_endpoints0host (host)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ml2_gre_allocations (
  gre_id int(11) NOT NULL,
  allocated tinyint(1) NOT NULL DEFAULT 0,
  PRIMARY KEY (gre_id),
  KEY ix_ml2_gre_allocations_allocated (allocated)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ml2_gre_endpoints (
  ip_address varchar(64) NOT NULL,
  host varchar(255) DEFAULT NULL,
  PRIMARY KEY (ip_address),
  UNIQUE KEY unique_ml2_gre_endpoints0host (host)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ml2_port_binding_levels (
  port_id varchar(36) NOT NULL,
  host varchar(255) NOT NULL,
  level int(11) NOT NULL,
  driver varchar(64) DEFAULT NULL,
  segment_id varchar(36) DEFAULT NULL,
  PRIMARY KEY (port_id,host,level),
  KEY ml2_port_binding_levels_ibfk_2 (segment_id),
  CONSTRAINT ml2_port_binding_levels_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE,
  CONSTRAINT ml2_port_binding_levels_ibfk_2 FOREIGN KEY (segment_id) REFERENCES networksegments (id) ON DELETE SET NULL
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ml2_port_bindings (
  port_id varchar(36) NOT NULL,
  host varchar(255) NOT NULL DEFAULT '',
  vif_type varchar(64) NOT NULL,
  vnic_type varchar(64) NOT NULL DEFAULT 'normal',
  profile varchar(4095) NOT NULL DEFAULT '',
  vif_details varchar(4095) NOT NULL DEFAULT '',
  status varchar(16) NOT NULL DEFAULT 'ACTIVE',
  PRIMARY KEY (port_id,host),
  CONSTRAINT ml2_port_bindings_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ml2_vlan_allocations (
  physical_network varchar(64) NOT NULL,
  vlan_id int(11) NOT NULL,
  allocated tinyint(1) NOT NULL,
  PRIMARY KEY (physical_network,vlan_id),
  KEY ix_ml2_vlan_allocations_physical_network_allocated (physical_network,allocated),
  CONSTRAINT check_ml2_vlan_allocations0vlan_id CHECK (vlan_id >= 1 and vlan_id <= 4094)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ml2_vxlan_allocations (
  vxlan_vni int(11) NOT NULL,
  allocated tinyint(1) NOT NULL DEFAULT 0,
  PRIMARY KEY (vxlan_vni),
  KEY ix_ml2_vxlan_allocations_allocated (allocated)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ml2_vxlan_endpoints (
  ip_address varchar(64) NOT NULL,
  udp_port int(11) NOT NULL,
  host varchar(255) DEFAULT NULL,
  PRIMARY KEY (ip_address),
  UNIQUE KEY unique_ml2_vxlan_endpoints0host (host)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ndp_proxies (
  project_id varchar(255) DEFAULT NULL,
  name varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  router_id varchar(36) NOT NULL,
  port_id varchar(36) NOT NULL,
  ip_address varchar(64) NOT NULL,
  standard_attr_id bigint(20) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY standard_attr_id (standard_attr_id),
  UNIQUE KEY uniq_ndp_proxy0router_id0ip_address (router_id,ip_address),
  KEY port_id (port_id),
  KEY ix_ndp_proxies_project_id (project_id),
  CONSTRAINT ndp_proxies_ibfk_1 FOREIGN KEY (router_id) REFERENCES routers (id) ON DELETE CASCADE,
  CONSTRAINT ndp_proxies_ibfk_2 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE,
  CONSTRAINT ndp_proxies_ibfk_3 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS network_segment_ranges (
  id varchar(36) NOT NULL,
  name varchar(255) DEFAULT NULL,
  \`default\` tinyint(1) NOT NULL,
  shared tinyint(1) NOT NULL,
  project_id varchar(255) DEFAULT NULL,
  network_type enum('vlan','vxlan','gre','geneve') NOT NULL,
  physical_network varchar(64) NOT NULL DEFAULT '',
  minimum int(11) DEFAULT NULL,
  maximum int(11) DEFAULT NULL,
  standard_attr_id bigint(20) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY standard_attr_id (standard_attr_id),
  UNIQUE KEY uniq_network_segment_ranges (\`default\`,network_type,physical_network,minimum,maximum),
  CONSTRAINT network_segment_ranges_ibfk_1 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS network_subnet_lock (
  network_id varchar(36) NOT NULL,
  subnet_id varchar(36) DEFAULT NULL,
  PRIMARY KEY (network_id),
  CONSTRAINT network_subnet_lock_ibfk_1 FOREIGN KEY (network_id) REFERENCES networks (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS networkdhcpagentbindings (
  network_id varchar(36) NOT NULL,
  dhcp_agent_id varchar(36) NOT NULL,
  binding_index int(11) NOT NULL DEFAULT 1,
  PRIMARY KEY (network_id,dhcp_agent_id),
  UNIQUE KEY uniq_network_dhcp_agent_binding0network_id0binding_index0 (network_id,binding_index),
  KEY dhcp_agent_id (dhcp_agent_id),
  CONSTRAINT networkdhcpagentbindings_ibfk_1 FOREIGN KEY (dhcp_agent_id) REFERENCES agents (id) ON DELETE CASCADE,
  CONSTRAINT networkdhcpagentbindings_ibfk_2 FOREIGN KEY (network_id) REFERENCES networks (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS networkdnsdomains (
  network_id varchar(36) NOT NULL,
  dns_domain varchar(255) NOT NULL,
  PRIMARY KEY (network_id),
  CONSTRAINT networkdnsdomains_ibfk_1 FOREIGN KEY (network_id) REFERENCES networks (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS networkpvlan (
  network_id varchar(36) NOT NULL,
  pvlan tinyint(1) NOT NULL DEFAULT 0,
  PRIMARY KEY (network_id),
  CONSTRAINT networkpvlan_ibfk_1 FOREIGN KEY (network_id) REFERENCES networks (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS networkrbacs (
  id varchar(36) NOT NULL,
  object_id varchar(36) NOT NULL,
  project_id varchar(255) DEFAULT NULL,
  target_project varchar(255) NOT NULL,
  action varchar(255) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_networkrbacs0target_project0object_id0action (target_project,object_id,action),
  KEY object_id (object_id),
  KEY ix_networkrbacs_project_id (project_id),
  KEY ix_networkrbacs_action (action),
  KEY ix_networkrbacs_target_project (target_project),
  CONSTRAINT networkrbacs_ibfk_1 FOREIGN KEY (object_id) REFERENCES networks (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS networks (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  name varchar(255) DEFAULT NULL,
  status varchar(16) DEFAULT NULL,
  admin_state_up tinyint(1) DEFAULT NULL,
  mtu int(11) NOT NULL DEFAULT 1500,
  vlan_transparent tinyint(1) DEFAULT NULL,
  standard_attr_id bigint(20) NOT NULL,
  availability_zone_hints varchar(255) DEFAULT NULL,
  qinq tinyint(1) DEFAULT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_networks0standard_attr_id (standard_attr_id),
  KEY ix_networks_project_id (project_id),
  CONSTRAINT networks_ibfk_1 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS networksecuritybindings (
  network_id varchar(36) NOT NULL,
  port_security_enabled tinyint(1) NOT NULL,
  PRIMARY KEY (network_id),
  CONSTRAINT networksecuritybindings_ibfk_1 FOREIGN KEY (network_id) REFERENCES networks (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS networksegments (
  id varchar(36) NOT NULL,
  network_id varchar(36) NOT NULL,
  network_type varchar(32) NOT NULL,
  physical_network varchar(64) DEFAULT NULL,
  segmentation_id int(11) DEFAULT NULL,
  is_dynamic tinyint(1) NOT NULL DEFAULT 0,
  segment_index int(11) NOT NULL DEFAULT 0,
  standard_attr_id bigint(20) NOT NULL,
  name varchar(255) DEFAULT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_networksegments0standard_attr_id (standard_attr_id),
  UNIQUE KEY uniq_networksegment0network_id0network_type0physnet0sidx (network_id,network_type,physical_network,segment_index),
  CONSTRAINT networksegments_ibfk_1 FOREIGN KEY (network_id) REFERENCES networks (id) ON DELETE CASCADE,
  CONSTRAINT networksegments_ibfk_2 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ovn_hash_ring (
  node_uuid varchar(36) NOT NULL,
  group_name varchar(256) NOT NULL,
  hostname varchar(256) NOT NULL,
  created_at datetime NOT NULL,
  updated_at datetime NOT NULL,
  PRIMARY KEY (node_uuid,group_name),
  KEY ix_ovn_hash_ring_node_uuid (node_uuid),
  KEY ix_ovn_hash_ring_group_name (group_name)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ovn_revision_numbers (
  standard_attr_id bigint(20) DEFAULT NULL,
  resource_uuid varchar(36) NOT NULL,
  resource_type varchar(36) NOT NULL,
  revision_number bigint(20) NOT NULL DEFAULT 0,
  created_at datetime NOT NULL,
  updated_at timestamp NULL DEFAULT NULL,
  PRIMARY KEY (resource_uuid,resource_type),
  KEY standard_attr_id (standard_attr_id),
  KEY ix_ovn_revision_numbers_resource_type (resource_type),
  KEY ix_ovn_revision_numbers_resource_uuid (resource_uuid),
  CONSTRAINT ovn_revision_numbers_ibfk_1 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE SET NULL
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS portdataplanestatuses (
  port_id varchar(36) NOT NULL,
  data_plane_status varchar(16) DEFAULT NULL,
  PRIMARY KEY (port_id),
  CONSTRAINT portdataplanestatuses_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS portdeviceprofiles (
  port_id varchar(36) NOT NULL,
  device_profile varchar(255) DEFAULT NULL,
  PRIMARY KEY (port_id),
  CONSTRAINT portdeviceprofiles_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS portdnses (
  port_id varchar(36) NOT NULL,
  current_dns_name varchar(255) NOT NULL,
  current_dns_domain varchar(255) NOT NULL,
  previous_dns_name varchar(255) NOT NULL,
  previous_dns_domain varchar(255) NOT NULL,
  dns_name varchar(255) NOT NULL,
  dns_domain varchar(255) NOT NULL DEFAULT '',
  PRIMARY KEY (port_id),
  CONSTRAINT portdnses_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS portforwardings (
  id varchar(36) NOT NULL,
  floatingip_id varchar(36) NOT NULL,
  internal_neutron_port_id varchar(36) NOT NULL,
  protocol varchar(40) NOT NULL,
  standard_attr_id bigint(20) NOT NULL,
  internal_ip_address varchar(64) NOT NULL,
  internal_port_start int(11) NOT NULL,
  internal_port_end int(11) NOT NULL,
  external_port_start int(11) NOT NULL,
  external_port_end int(11) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_portforwardings0standard_attr_id (standard_attr_id),
  UNIQUE KEY uniq_port_forwardings0floatingip_id0protocol0external_ports (floatingip_id,protocol,external_port_start,external_port_end),
  UNIQUE KEY uniq_port_forwardings0ptcl0in_prt_id0in_ip_addr0in_prts (protocol,internal_neutron_port_id,internal_ip_address,internal_port_start,internal_port_end),
  KEY portforwardings_ibfk_2 (internal_neutron_port_id),
  CONSTRAINT portforwardings_ibfk_1 FOREIGN KEY (floatingip_id) REFERENCES floatingips (id) ON DELETE CASCADE,
  CONSTRAINT portforwardings_ibfk_2 FOREIGN KEY (internal_neutron_port_id) REFERENCES ports (id) ON DELETE CASCADE,
  CONSTRAINT portforwardings_ibfk_3 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS porthardwareoffloadtype (
  port_id varchar(36) NOT NULL,
  hardware_offload_type varchar(255) DEFAULT NULL,
  PRIMARY KEY (port_id),
  KEY ix_porthardwareoffloadtype_port_id (port_id),
  CONSTRAINT porthardwareoffloadtype_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS porthints (
  port_id varchar(36) NOT NULL,
  hints varchar(4095) NOT NULL,
  PRIMARY KEY (port_id),
  CONSTRAINT porthints_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS portnumaaffinitypolicies (
  port_id varchar(36) NOT NULL,
  numa_affinity_policy enum('required','preferred','legacy','socket') DEFAULT NULL,
  PRIMARY KEY (port_id),
  CONSTRAINT portnumaaffinitypolicies_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS portpvlan (
  port_id varchar(36) NOT NULL,
  pvlan_type enum('isolated','promiscuous','community') NOT NULL,
  pvlan_community varchar(255) DEFAULT NULL,
  PRIMARY KEY (port_id),
  CONSTRAINT portpvlan_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS ports (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  name varchar(255) DEFAULT NULL,
  network_id varchar(36) NOT NULL,
  mac_address varchar(32) NOT NULL,
  admin_state_up tinyint(1) NOT NULL,
  status varchar(16) NOT NULL,
  device_id varchar(255) NOT NULL,
  device_owner varchar(255) NOT NULL,
  standard_attr_id bigint(20) NOT NULL,
  ip_allocation varchar(16) DEFAULT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_ports0network_id0mac_address (network_id,mac_address),
  UNIQUE KEY uniq_ports0standard_attr_id (standard_attr_id),
  UNIQUE KEY uniq_ports0id0network_id (id,network_id),
  KEY ix_ports_network_id_device_owner (network_id,device_owner),
  KEY ix_ports_device_id (device_id),
  KEY ix_ports_project_id (project_id),
  KEY ix_ports_network_id (network_id),
  CONSTRAINT ports_ibfk_1 FOREIGN KEY (network_id) REFERENCES networks (id),
  CONSTRAINT ports_ibfk_2 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS portsecuritybindings (
  port_id varchar(36) NOT NULL,
  port_security_enabled tinyint(1) NOT NULL,
  PRIMARY KEY (port_id),
  CONSTRAINT portsecuritybindings_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS porttrusted (
  port_id varchar(36) NOT NULL,
  trusted tinyint(1) DEFAULT NULL,
  PRIMARY KEY (port_id),
  CONSTRAINT porttrusted_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS portuplinkstatuspropagation (
  port_id varchar(36) NOT NULL,
  propagate_uplink_status tinyint(1) NOT NULL DEFAULT 1,
  PRIMARY KEY (port_id),
  CONSTRAINT portuplinkstatuspropagation_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS providerresourceassociations (
  provider_name varchar(255) NOT NULL,
  resource_id varchar(36) NOT NULL,
  PRIMARY KEY (provider_name,resource_id),
  UNIQUE KEY resource_id (resource_id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS provisioningblocks (
  standard_attr_id bigint(20) NOT NULL,
  entity varchar(255) NOT NULL,
  PRIMARY KEY (standard_attr_id,entity),
  CONSTRAINT provisioningblocks_ibfk_1 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS qos_bandwidth_limit_rules (
  id varchar(36) NOT NULL,
  qos_policy_id varchar(36) NOT NULL,
  max_kbps int(11) DEFAULT NULL,
  max_burst_kbps int(11) DEFAULT NULL,
  direction enum('egress','ingress') NOT NULL DEFAULT 'egress',
  PRIMARY KEY (id),
  UNIQUE KEY qos_bandwidth_rules0qos_policy_id0direction (qos_policy_id,direction),
  CONSTRAINT qos_bandwidth_limit_rules_ibfk_1 FOREIGN KEY (qos_policy_id) REFERENCES qos_policies (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS qos_dscp_marking_rules (
  id varchar(36) NOT NULL,
  qos_policy_id varchar(36) NOT NULL,
  dscp_mark int(11) DEFAULT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY qos_policy_id (qos_policy_id),
  CONSTRAINT qos_dscp_marking_rules_ibfk_1 FOREIGN KEY (qos_policy_id) REFERENCES qos_policies (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS qos_fip_policy_bindings (
  policy_id varchar(36) NOT NULL,
  fip_id varchar(36) NOT NULL,
  UNIQUE KEY fip_id (fip_id),
  KEY policy_id (policy_id),
  CONSTRAINT qos_fip_policy_bindings_ibfk_1 FOREIGN KEY (policy_id) REFERENCES qos_policies (id) ON DELETE CASCADE,
  CONSTRAINT qos_fip_policy_bindings_ibfk_2 FOREIGN KEY (fip_id) REFERENCES floatingips (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS qos_minimum_bandwidth_rules (
  id varchar(36) NOT NULL,
  qos_policy_id varchar(36) NOT NULL,
  min_kbps int(11) DEFAULT NULL,
  direction enum('egress','ingress') NOT NULL DEFAULT 'egress',
  PRIMARY KEY (id),
  UNIQUE KEY qos_minimum_bandwidth_rules0qos_policy_id0direction (qos_policy_id,direction),
  KEY ix_qos_minimum_bandwidth_rules_qos_policy_id (qos_policy_id),
  CONSTRAINT qos_minimum_bandwidth_rules_ibfk_1 FOREIGN KEY (qos_policy_id) REFERENCES qos_policies (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS qos_minimum_packet_rate_rules (
  id varchar(36) NOT NULL,
  qos_policy_id varchar(36) DEFAULT NULL,
  min_kpps int(11) NOT NULL,
  direction enum('any','ingress','egress') NOT NULL DEFAULT 'egress',
  PRIMARY KEY (id),
  UNIQUE KEY qos_minimum_packet_rate_rules0qos_policy_id0direction (qos_policy_id,direction),
  KEY ix_qos_minimum_packet_rate_rules_qos_policy_id (qos_policy_id),
  CONSTRAINT qos_minimum_packet_rate_rules_ibfk_1 FOREIGN KEY (qos_policy_id) REFERENCES qos_policies (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS qos_network_policy_bindings (
  policy_id varchar(36) NOT NULL,
  network_id varchar(36) NOT NULL,
  UNIQUE KEY network_id (network_id),
  KEY policy_id (policy_id),
  CONSTRAINT qos_network_policy_bindings_ibfk_1 FOREIGN KEY (policy_id) REFERENCES qos_policies (id) ON DELETE CASCADE,
  CONSTRAINT qos_network_policy_bindings_ibfk_2 FOREIGN KEY (network_id) REFERENCES networks (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS qos_packet_rate_limit_rules (
  id varchar(36) NOT NULL,
  qos_policy_id varchar(36) NOT NULL,
  max_kpps int(11) DEFAULT NULL,
  max_burst_kpps int(11) DEFAULT NULL,
  direction enum('egress','ingress') NOT NULL DEFAULT 'egress',
  PRIMARY KEY (id),
  UNIQUE KEY qos_packet_rate_limit_rules0qos_policy_id0direction (qos_policy_id,direction),
  KEY ix_qos_packet_rate_limit_rules_qos_policy_id (qos_policy_id),
  CONSTRAINT qos_packet_rate_limit_rules_ibfk_1 FOREIGN KEY (qos_policy_id) REFERENCES qos_policies (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS qos_policies (
  id varchar(36) NOT NULL,
  name varchar(255) DEFAULT NULL,
  project_id varchar(255) DEFAULT NULL,
  standard_attr_id bigint(20) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_qos_policies0standard_attr_id (standard_attr_id),
  KEY ix_qos_policies_project_id (project_id),
  CONSTRAINT qos_policies_ibfk_1 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS qos_policies_default (
  qos_policy_id varchar(36) NOT NULL,
  project_id varchar(255) NOT NULL,
  PRIMARY KEY (project_id),
  KEY qos_policy_id (qos_policy_id),
  CONSTRAINT qos_policies_default_ibfk_1 FOREIGN KEY (qos_policy_id) REFERENCES qos_policies (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS qos_port_policy_bindings (
  policy_id varchar(36) NOT NULL,
  port_id varchar(36) NOT NULL,
  UNIQUE KEY port_id (port_id),
  KEY policy_id (policy_id),
  CONSTRAINT qos_port_policy_bindings_ibfk_1 FOREIGN KEY (policy_id) REFERENCES qos_policies (id) ON DELETE CASCADE,
  CONSTRAINT qos_port_policy_bindings_ibfk_2 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS qos_router_gw_policy_bindings (
  policy_id varchar(36) NOT NULL,
  router_id varchar(36) NOT NULL,
  PRIMARY KEY (policy_id,router_id),
  UNIQUE KEY router_id (router_id),
  CONSTRAINT qos_router_gw_policy_bindings_ibfk_1 FOREIGN KEY (policy_id) REFERENCES qos_policies (id) ON DELETE CASCADE,
  CONSTRAINT qos_router_gw_policy_bindings_ibfk_2 FOREIGN KEY (router_id) REFERENCES routers (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS qospolicyrbacs (
  id varchar(36) NOT NULL,
  project_id varchar(255) DEFAULT NULL,
  target_project varchar(255) NOT NULL,
  action varchar(255) NOT NULL,
  object_id varchar(36) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_qospolicyrbacs0target_project0object_id0action (target_project,object_id,action),
  KEY object_id (object_id),
  KEY ix_qospolicyrbacs_project_id (project_id),
  KEY ix_qospolicyrbacs_action (action),
  KEY ix_qospolicyrbacs_target_project (target_project),
  CONSTRAINT qospolicyrbacs_ibfk_1 FOREIGN KEY (object_id) REFERENCES qos_policies (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS quotas (
  id varchar(36) NOT NULL,
  project_id varchar(255) DEFAULT NULL,
  resource varchar(255) DEFAULT NULL,
  \`limit\` int(11) DEFAULT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_quotas0project_id0resource (project_id,resource),
  KEY ix_quotas_project_id (project_id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS quotausages (
  project_id varchar(255) NOT NULL,
  resource varchar(255) NOT NULL,
  dirty tinyint(1) NOT NULL DEFAULT 0,
  in_use int(11) NOT NULL DEFAULT 0,
  reserved int(11) NOT NULL DEFAULT 0,
  PRIMARY KEY (project_id,resource)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS reservations (
  id varchar(36) NOT NULL,
  project_id varchar(255) DEFAULT NULL,
  expiration datetime DEFAULT NULL,
  PRIMARY KEY (id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS resourcedeltas (
  resource varchar(255) NOT NULL,
  reservation_id varchar(36) NOT NULL,
  amount int(11) DEFAULT NULL,
  PRIMARY KEY (resource,reservation_id),
  KEY reservation_id (reservation_id),
  CONSTRAINT resourcedeltas_ibfk_1 FOREIGN KEY (reservation_id) REFERENCES reservations (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS router_extra_attributes (
  router_id varchar(36) NOT NULL,
  distributed tinyint(1) NOT NULL DEFAULT 0,
  service_router tinyint(1) NOT NULL DEFAULT 0,
  ha tinyint(1) NOT NULL DEFAULT 0,
  ha_vr_id int(11) DEFAULT NULL,
  availability_zone_hints varchar(255) DEFAULT NULL,
  enable_default_route_ecmp tinyint(1) NOT NULL DEFAULT 0,
  enable_default_route_bfd tinyint(1) NOT NULL DEFAULT 0,
  PRIMARY KEY (router_id),
  CONSTRAINT router_extra_attributes_ibfk_1 FOREIGN KEY (router_id) REFERENCES routers (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS router_ndp_proxy_state (
  router_id varchar(36) NOT NULL,
  enable_ndp_proxy tinyint(1) NOT NULL,
  PRIMARY KEY (router_id),
  CONSTRAINT router_ndp_proxy_state_ibfk_1 FOREIGN KEY (router_id) REFERENCES routers (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS routerl3agentbindings (
  router_id varchar(36) NOT NULL,
  l3_agent_id varchar(36) NOT NULL,
  binding_index int(11) NOT NULL DEFAULT 1,
  PRIMARY KEY (router_id,l3_agent_id),
  UNIQUE KEY uniq_router_l3_agent_binding0router_id0binding_index0 (router_id,binding_index),
  KEY l3_agent_id (l3_agent_id),
  CONSTRAINT routerl3agentbindings_ibfk_1 FOREIGN KEY (l3_agent_id) REFERENCES agents (id) ON DELETE CASCADE,
  CONSTRAINT routerl3agentbindings_ibfk_2 FOREIGN KEY (router_id) REFERENCES routers (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS routerports (
  router_id varchar(36) NOT NULL,
  port_id varchar(36) NOT NULL,
  port_type varchar(255) DEFAULT NULL,
  PRIMARY KEY (router_id,port_id),
  UNIQUE KEY uniq_routerports0port_id (port_id),
  CONSTRAINT routerports_ibfk_1 FOREIGN KEY (router_id) REFERENCES routers (id) ON DELETE CASCADE,
  CONSTRAINT routerports_ibfk_2 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS routerroutes (
  destination varchar(64) NOT NULL,
  nexthop varchar(64) NOT NULL,
  router_id varchar(36) NOT NULL,
  PRIMARY KEY (destination,nexthop,router_id),
  KEY router_id (router_id),
  CONSTRAINT routerroutes_ibfk_1 FOREIGN KEY (router_id) REFERENCES routers (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS routers (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  name varchar(255) DEFAULT NULL,
  status varchar(16) DEFAULT NULL,
  admin_state_up tinyint(1) DEFAULT NULL,
  gw_port_id varchar(36) DEFAULT NULL,
  enable_snat tinyint(1) NOT NULL DEFAULT 1,
  standard_attr_id bigint(20) NOT NULL,
  flavor_id varchar(36) DEFAULT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_routers0standard_attr_id (standard_attr_id),
  KEY gw_port_id (gw_port_id),
  KEY flavor_id (flavor_id),
  KEY ix_routers_project_id (project_id),
  CONSTRAINT routers_ibfk_1 FOREIGN KEY (gw_port_id) REFERENCES ports (id),
  CONSTRAINT routers_ibfk_2 FOREIGN KEY (flavor_id) REFERENCES flavors (id),
  CONSTRAINT routers_ibfk_3 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS routervpnagentbindings (
  router_id varchar(36) NOT NULL,
  vpn_agent_id varchar(36) NOT NULL,
  PRIMARY KEY (router_id,vpn_agent_id),
  UNIQUE KEY router_id (router_id),
  CONSTRAINT routervpnagentbindings_ibfk_1 FOREIGN KEY (router_id) REFERENCES routers (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS security_groups_default_statefulness (
  id varchar(36) NOT NULL,
  project_id varchar(255) DEFAULT NULL,
  stateful tinyint(1) NOT NULL DEFAULT 1,
  PRIMARY KEY (id),
  UNIQUE KEY project_id (project_id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS securitygroupdefaultrules (
  id varchar(36) NOT NULL,
  standard_attr_id bigint(20) NOT NULL,
  remote_group_id varchar(36) DEFAULT NULL,
  remote_address_group_id varchar(36) DEFAULT NULL,
  direction enum('ingress','egress') NOT NULL,
  ethertype varchar(40) DEFAULT NULL,
  protocol varchar(40) DEFAULT NULL,
  port_range_min int(11) DEFAULT NULL,
  port_range_max int(11) DEFAULT NULL,
  remote_ip_prefix varchar(255) DEFAULT NULL,
  used_in_default_sg tinyint(1) NOT NULL DEFAULT 0,
  used_in_non_default_sg tinyint(1) NOT NULL DEFAULT 1,
  PRIMARY KEY (id),
  UNIQUE KEY standard_attr_id (standard_attr_id),
  CONSTRAINT securitygroupdefaultrules_ibfk_1 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS securitygroupportbindings (
  port_id varchar(36) NOT NULL,
  security_group_id varchar(36) NOT NULL,
  PRIMARY KEY (port_id,security_group_id),
  KEY securitygroupportbindings_ibfk_2 (security_group_id),
  CONSTRAINT securitygroupportbindings_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE,
  CONSTRAINT securitygroupportbindings_ibfk_2 FOREIGN KEY (security_group_id) REFERENCES securitygroups (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS securitygrouprbacs (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  target_project varchar(255) NOT NULL,
  action varchar(255) NOT NULL,
  object_id varchar(36) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_securitygrouprbacs0target_project0object_id0action (target_project,object_id,action),
  KEY object_id (object_id),
  KEY ix_securitygrouprbacs_project_id (project_id),
  KEY ix_securitygrouprbacs_action (action),
  KEY ix_securitygrouprbacs_target_project (target_project),
  CONSTRAINT securitygrouprbacs_ibfk_1 FOREIGN KEY (object_id) REFERENCES securitygroups (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS securitygrouprules (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  security_group_id varchar(36) NOT NULL,
  remote_group_id varchar(36) DEFAULT NULL,
  direction enum('ingress','egress') DEFAULT NULL,
  ethertype varchar(40) DEFAULT NULL,
  protocol varchar(40) DEFAULT NULL,
  port_range_min int(11) DEFAULT NULL,
  port_range_max int(11) DEFAULT NULL,
  remote_ip_prefix varchar(255) DEFAULT NULL,
  standard_attr_id bigint(20) NOT NULL,
  remote_address_group_id varchar(36) DEFAULT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_securitygrouprules0standard_attr_id (standard_attr_id),
  KEY security_group_id (security_group_id),
  KEY remote_group_id (remote_group_id),
  KEY ix_securitygrouprules_project_id (project_id),
  KEY remote_address_group_id (remote_address_group_id),
  CONSTRAINT securitygrouprules_ibfk_1 FOREIGN KEY (security_group_id) REFERENCES securitygroups (id) ON DELETE CASCADE,
  CONSTRAINT securitygrouprules_ibfk_2 FOREIGN KEY (remote_group_id) REFERENCES securitygroups (id) ON DELETE CASCADE,
  CONSTRAINT securitygrouprules_ibfk_3 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE,
  CONSTRAINT securitygrouprules_ibfk_4 FOREIGN KEY (remote_address_group_id) REFERENCES address_groups (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS securitygroups (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  name varchar(255) DEFAULT NULL,
  standard_attr_id bigint(20) NOT NULL,
  stateful tinyint(1) NOT NULL DEFAULT 1,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_securitygroups0standard_attr_id (standard_attr_id),
  KEY ix_securitygroups_project_id (project_id),
  CONSTRAINT securitygroups_ibfk_1 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS segmenthostmappings (
  segment_id varchar(36) NOT NULL,
  host varchar(255) NOT NULL,
  PRIMARY KEY (segment_id,host),
  CONSTRAINT segmenthostmappings_ibfk_1 FOREIGN KEY (segment_id) REFERENCES networksegments (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS serviceprofiles (
  id varchar(36) NOT NULL,
  description varchar(1024) DEFAULT NULL,
  driver varchar(1024) NOT NULL,
  enabled tinyint(1) NOT NULL DEFAULT 1,
  metainfo varchar(4096) DEFAULT NULL,
  PRIMARY KEY (id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS standardattributes (
  id bigint(20) NOT NULL AUTO_INCREMENT,
  resource_type varchar(255) NOT NULL,
  created_at datetime DEFAULT NULL,
  updated_at datetime DEFAULT NULL,
  description varchar(255) DEFAULT NULL,
  revision_number bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS subnet_bgp_leak_routes (
  subnet_id varchar(36) NOT NULL,
  PRIMARY KEY (subnet_id),
  CONSTRAINT subnet_bgp_leak_routes_ibfk_1 FOREIGN KEY (subnet_id) REFERENCES subnets (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS subnet_dns_publish_fixed_ips (
  subnet_id varchar(36) NOT NULL,
  dns_publish_fixed_ip tinyint(1) NOT NULL DEFAULT 0,
  PRIMARY KEY (subnet_id),
  CONSTRAINT subnet_dns_publish_fixed_ips_ibfk_1 FOREIGN KEY (subnet_id) REFERENCES subnets (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS subnet_service_types (
  subnet_id varchar(36) NOT NULL,
  service_type varchar(255) NOT NULL,
  PRIMARY KEY (subnet_id,service_type),
  CONSTRAINT subnet_service_types_ibfk_1 FOREIGN KEY (subnet_id) REFERENCES subnets (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS subnetpoolprefixes (
  cidr varchar(64) NOT NULL,
  subnetpool_id varchar(36) NOT NULL,
  PRIMARY KEY (cidr,subnetpool_id),
  KEY subnetpool_id (subnetpool_id),
  CONSTRAINT subnetpoolprefixes_ibfk_1 FOREIGN KEY (subnetpool_id) REFERENCES subnetpools (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS subnetpoolrbacs (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  target_project varchar(255) NOT NULL,
  action varchar(255) NOT NULL,
  object_id varchar(36) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_subnetpoolrbacs0target_project0object_id0action (target_project,object_id,action),
  KEY object_id (object_id),
  KEY ix_subnetpoolrbacs_project_id (project_id),
  KEY ix_subnetpoolrbacs_action (action),
  KEY ix_subnetpoolrbacs_target_project (target_project),
  CONSTRAINT subnetpoolrbacs_ibfk_1 FOREIGN KEY (object_id) REFERENCES subnetpools (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS subnetpools (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  name varchar(255) DEFAULT NULL,
  ip_version int(11) NOT NULL,
  default_prefixlen int(11) NOT NULL,
  min_prefixlen int(11) NOT NULL,
  max_prefixlen int(11) NOT NULL,
  shared tinyint(1) NOT NULL DEFAULT 0,
  default_quota int(11) DEFAULT NULL,
  hash varchar(36) NOT NULL DEFAULT '',
  address_scope_id varchar(36) DEFAULT NULL,
  is_default tinyint(1) NOT NULL DEFAULT 0,
  standard_attr_id bigint(20) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_subnetpools0standard_attr_id (standard_attr_id),
  KEY ix_subnetpools_project_id (project_id),
  KEY ix_subnetpools_address_scope_id (address_scope_id),
  CONSTRAINT subnetpools_ibfk_1 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS subnetroutes (
  destination varchar(64) NOT NULL,
  nexthop varchar(64) NOT NULL,
  subnet_id varchar(36) NOT NULL,
  PRIMARY KEY (destination,nexthop,subnet_id),
  KEY subnet_id (subnet_id),
  CONSTRAINT subnetroutes_ibfk_1 FOREIGN KEY (subnet_id) REFERENCES subnets (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS subnets (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  name varchar(255) DEFAULT NULL,
  network_id varchar(36) NOT NULL,
  ip_version int(11) NOT NULL,
  cidr varchar(64) NOT NULL,
  gateway_ip varchar(64) DEFAULT NULL,
  enable_dhcp tinyint(1) DEFAULT NULL,
  ipv6_ra_mode enum('slaac','dhcpv6-stateful','dhcpv6-stateless') DEFAULT NULL,
  ipv6_address_mode enum('slaac','dhcpv6-stateful','dhcpv6-stateless') DEFAULT NULL,
  subnetpool_id varchar(36) DEFAULT NULL,
  standard_attr_id bigint(20) NOT NULL,
  segment_id varchar(36) DEFAULT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_subnets0standard_attr_id (standard_attr_id),
  KEY network_id (network_id),
  KEY ix_subnets_subnetpool_id (subnetpool_id),
  KEY segment_id (segment_id),
  KEY ix_subnets_project_id (project_id),
  CONSTRAINT subnets_ibfk_1 FOREIGN KEY (network_id) REFERENCES networks (id),
  CONSTRAINT subnets_ibfk_2 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE,
  CONSTRAINT subnets_ibfk_3 FOREIGN KEY (segment_id) REFERENCES networksegments (id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS subports (
  port_id varchar(36) NOT NULL,
  trunk_id varchar(36) NOT NULL,
  segmentation_type varchar(32) NOT NULL,
  segmentation_id int(11) NOT NULL,
  PRIMARY KEY (port_id),
  UNIQUE KEY uniq_subport0trunk_id0segmentation_type0segmentation_id (trunk_id,segmentation_type,segmentation_id),
  CONSTRAINT subports_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE,
  CONSTRAINT subports_ibfk_2 FOREIGN KEY (trunk_id) REFERENCES trunks (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS tags (
  standard_attr_id bigint(20) NOT NULL,
  tag varchar(255) NOT NULL,
  PRIMARY KEY (standard_attr_id,tag),
  CONSTRAINT tags_ibfk_1 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
CREATE TABLE IF NOT EXISTS trunks (
  admin_state_up tinyint(1) NOT NULL DEFAULT 1,
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  name varchar(255) DEFAULT NULL,
  port_id varchar(36) NOT NULL,
  status varchar(16) NOT NULL DEFAULT 'ACTIVE',
  standard_attr_id bigint(20) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY port_id (port_id),
  UNIQUE KEY standard_attr_id (standard_attr_id),
  KEY ix_trunks_project_id (project_id),
  CONSTRAINT trunks_ibfk_1 FOREIGN KEY (port_id) REFERENCES ports (id) ON DELETE CASCADE,
  CONSTRAINT trunks_ibfk_2 FOREIGN KEY (standard_attr_id) REFERENCES standardattributes (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS vlan_allocations (
  id varchar(36) NOT NULL,
  vlan_id int(11) NOT NULL,
  physnet varchar(64) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_vlan_allocations0vlan_id0physnet (vlan_id,physnet)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS vni_allocations (
  id varchar(36) NOT NULL,
  vni int(11) NOT NULL,
  physnet varchar(64) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY uniq_vni_allocations0vni0physnet (vni,physnet)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS vni_vlan_mapping (
  id varchar(36) NOT NULL,
  vni_allocation_id varchar(36) NOT NULL,
  vlan_allocation_id varchar(36) NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY vni_allocation_id (vni_allocation_id),
  UNIQUE KEY vlan_allocation_id (vlan_allocation_id),
  CONSTRAINT vni_vlan_mapping_ibfk_1 FOREIGN KEY (vni_allocation_id) REFERENCES vni_allocations (id),
  CONSTRAINT vni_vlan_mapping_ibfk_2 FOREIGN KEY (vlan_allocation_id) REFERENCES vlan_allocations (id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS vpn_endpoint_groups (
  id varchar(36) NOT NULL,
  project_id varchar(255) DEFAULT NULL,
  name varchar(255) DEFAULT NULL,
  description varchar(255) DEFAULT NULL,
  endpoint_type enum('subnet','cidr','vlan','network','router') NOT NULL,
  PRIMARY KEY (id),
  KEY ix_vpn_endpoint_groups_project_id (project_id)
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS vpn_endpoints (
  endpoint varchar(255) NOT NULL,
  endpoint_group_id varchar(36) NOT NULL,
  PRIMARY KEY (endpoint,endpoint_group_id),
  KEY endpoint_group_id (endpoint_group_id),
  CONSTRAINT vpn_endpoints_ibfk_1 FOREIGN KEY (endpoint_group_id) REFERENCES vpn_endpoint_groups (id) ON DELETE CASCADE
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS vpn_ext_gws (
  id varchar(36) NOT NULL,
  project_id varchar(255) DEFAULT NULL,
  router_id varchar(36) NOT NULL,
  status varchar(16) NOT NULL,
  gw_port_id varchar(36) DEFAULT NULL,
  transit_port_id varchar(36) DEFAULT NULL,
  transit_network_id varchar(36) DEFAULT NULL,
  transit_subnet_id varchar(36) DEFAULT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY router_id (router_id),
  KEY gw_port_id (gw_port_id),
  KEY transit_port_id (transit_port_id),
  KEY transit_network_id (transit_network_id),
  KEY transit_subnet_id (transit_subnet_id),
  KEY ix_vpn_ext_gws_project_id (project_id),
  CONSTRAINT vpn_ext_gws_ibfk_1 FOREIGN KEY (router_id) REFERENCES routers (id),
  CONSTRAINT vpn_ext_gws_ibfk_2 FOREIGN KEY (gw_port_id) REFERENCES ports (id) ON DELETE SET NULL,
  CONSTRAINT vpn_ext_gws_ibfk_3 FOREIGN KEY (transit_port_id) REFERENCES ports (id) ON DELETE SET NULL,
  CONSTRAINT vpn_ext_gws_ibfk_4 FOREIGN KEY (transit_network_id) REFERENCES networks (id) ON DELETE SET NULL,
  CONSTRAINT vpn_ext_gws_ibfk_5 FOREIGN KEY (transit_subnet_id) REFERENCES subnets (id) ON DELETE SET NULL
) ${UTF8MB3};
CREATE TABLE IF NOT EXISTS vpnservices (
  project_id varchar(255) DEFAULT NULL,
  id varchar(36) NOT NULL,
  name varchar(255) DEFAULT NULL,
  description varchar(255) DEFAULT NULL,
  status varchar(16) NOT NULL,
  admin_state_up tinyint(1) NOT NULL,
  subnet_id varchar(36) DEFAULT NULL,
  router_id varchar(36) NOT NULL,
  external_v4_ip varchar(16) DEFAULT NULL,
  external_v6_ip varchar(64) DEFAULT NULL,
  flavor_id varchar(36) DEFAULT NULL,
  PRIMARY KEY (id),
  KEY subnet_id (subnet_id),
  KEY router_id (router_id),
  KEY fk_vpnservices_flavors_id (flavor_id),
  KEY ix_vpnservices_project_id (project_id),
  CONSTRAINT fk_vpnservices_flavors_id FOREIGN KEY (flavor_id) REFERENCES flavors (id),
  CONSTRAINT vpnservices_ibfk_1 FOREIGN KEY (subnet_id) REFERENCES subnets (id),
  CONSTRAINT vpnservices_ibfk_2 FOREIGN KEY (router_id) REFERENCES routers (id)
) ${UTF8MB3};
`;
