import type { MigrationInterface, QueryRunner } from 'typeorm';

const OPTIONS = 'ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin';

export class Chassis1798000000002 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE IF NOT EXISTS deuteron_chassis (
        name varchar(255) NOT NULL PRIMARY KEY,
        hostname varchar(255) NOT NULL,
        alive boolean NOT NULL,
        is_gateway boolean NOT NULL,
        datapath_type varchar(255) NOT NULL,
        bridge_name varchar(255) NOT NULL,
        card_serial_number varchar(255),
        bridge_mappings longtext NOT NULL,
        physical_networks longtext NOT NULL,
        iface_types longtext NOT NULL,
        cms_options longtext NOT NULL,
        zones longtext NOT NULL,
        KEY hostname (hostname),
        KEY card_serial_number (card_serial_number)
      ) ${OPTIONS};
      CREATE TABLE IF NOT EXISTS deuteron_ovn_agents (
        id varchar(255) NOT NULL PRIMARY KEY,
        chassis varchar(255) NOT NULL,
        agent_type varchar(255) NOT NULL,
        \`binary\` varchar(255) NOT NULL,
        host varchar(255) NOT NULL,
        alive boolean NOT NULL,
        acknowledged bigint NOT NULL,
        heartbeat_timestamp datetime NOT NULL,
        description varchar(255) NOT NULL,
        availability_zone varchar(255) NOT NULL,
        configurations longtext NOT NULL,
        KEY host (host)
      ) ${OPTIONS};
      CREATE TABLE IF NOT EXISTS deuteron_projections (name varchar(64) NOT NULL PRIMARY KEY) ${OPTIONS}`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE deuteron_chassis, deuteron_ovn_agents, deuteron_projections');
  }
}
