import type { MigrationInterface, QueryRunner } from 'typeorm';

export class TunnelFailures1798000000040 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE IF NOT EXISTS deuteron_tunnel_failures (
        connection_id varchar(36) NOT NULL PRIMARY KEY,
        reason text CHARACTER SET utf8mb4 NOT NULL
      ) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3 COLLATE=utf8mb3_general_ci`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE deuteron_tunnel_failures');
  }
}
