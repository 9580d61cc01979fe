import type { PluginSchema } from '@deuteron/model';

/** tap-as-a-service 2026.2's tables. None has a foreign key to `ports`. */
export const SCHEMA: PluginSchema = {
  subproject: 'tap-as-a-service',
  versionTable: 'alembic_version_taas',
  heads: ['bac61f603e39', 'f8f1f10ebaf9'],
  tables: {
    tap_services: `
      id varchar(36) NOT NULL,
      project_id varchar(255),
      name varchar(255),
      description varchar(1024),
      port_id varchar(36) NOT NULL,
      status varchar(16) NOT NULL DEFAULT 'ACTIVE',
      PRIMARY KEY (id)`,
    tap_flows: `
      id varchar(36) NOT NULL,
      project_id varchar(255),
      name varchar(255),
      description varchar(1024),
      tap_service_id varchar(36) NOT NULL,
      source_port varchar(36) NOT NULL,
      direction enum('IN', 'OUT', 'BOTH') NOT NULL,
      status varchar(16) NOT NULL DEFAULT 'ACTIVE',
      vlan_filter varchar(1024),
      PRIMARY KEY (id),
      FOREIGN KEY (tap_service_id) REFERENCES tap_services (id) ON DELETE CASCADE`,
    tap_id_associations: `
      tap_service_id varchar(36),
      taas_id int NOT NULL,
      PRIMARY KEY (taas_id),
      UNIQUE KEY unique_taas_id (taas_id),
      CONSTRAINT fk_tap_id_assoc_tap_service FOREIGN KEY (tap_service_id) REFERENCES tap_services (id) ON DELETE SET NULL`,
    tap_mirrors: `
      id varchar(36) NOT NULL,
      project_id varchar(255),
      name varchar(255),
      description varchar(255),
      port_id varchar(36) NOT NULL,
      directions varchar(255) NOT NULL,
      remote_ip varchar(64),
      mirror_type enum('erspanv1', 'gre') NOT NULL,
      PRIMARY KEY (id)`,
  },
};
