import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Outbox1798000000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE IF NOT EXISTS deuteron_outbox (
        id bigint NOT NULL AUTO_INCREMENT PRIMARY KEY,
        destination varchar(64) NOT NULL,
        items longtext NOT NULL,
        request_id varchar(64),
        created_at datetime(6) NOT NULL,
        held_until datetime(6),
        KEY destination (destination, id)
      ) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE deuteron_outbox');
  }
}
