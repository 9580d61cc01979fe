import type { MigrationInterface, QueryRunner } from 'typeorm';

export class NovaPlugs1798000000010 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE IF NOT EXISTS deuteron_nova_plugs (
        port_id varchar(36) NOT NULL PRIMARY KEY,
        server_uuid varchar(36) NOT NULL,
        host varchar(255) NOT NULL,
        destination text CHARACTER SET utf8mb4
      ) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3 COLLATE=utf8mb3_general_ci`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE deuteron_nova_plugs');
  }
}
