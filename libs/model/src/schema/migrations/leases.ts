import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Leases1798000000100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE IF NOT EXISTS deuteron_leases (
        name varchar(64) NOT NULL PRIMARY KEY,
        holder varchar(36) NOT NULL,
        term bigint NOT NULL,
        expires_at datetime(6) NOT NULL
      ) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin`);
    // The guard is copied and not moved, because gateways that have not been replaced yet still read it.
    await runner.query(`
      INSERT IGNORE INTO deuteron_leases (name, holder, term, expires_at)
      SELECT 'rpc-agents-served', '', 0, TIMESTAMP '1970-01-01 00:00:00' + INTERVAL turn SECOND
      FROM deuteron_guards WHERE name = 'stock_agents_served_until'`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE deuteron_leases');
  }
}
