import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Services1798000000090 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE IF NOT EXISTS deuteron_services (
        id varchar(36) NOT NULL PRIMARY KEY,
        heartbeat longtext NOT NULL,
        started_at datetime(6) NOT NULL,
        seen_at datetime(6) NOT NULL
      ) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE deuteron_services');
  }
}
