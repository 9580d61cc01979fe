import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Restored1798000000167 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE IF NOT EXISTS deuteron_held_addresses (
        ipam_subnet_id varchar(36) NOT NULL,
        ip_address varchar(64) NOT NULL,
        PRIMARY KEY (ipam_subnet_id, ip_address)
      ) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3 COLLATE=utf8mb3_general_ci`);
    await runner.query(`
      CREATE TABLE IF NOT EXISTS deuteron_newer_keys (
        name varchar(128) NOT NULL PRIMARY KEY
      ) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE deuteron_held_addresses, deuteron_newer_keys');
  }
}
