import type { MigrationInterface, QueryRunner } from 'typeorm';

export class SentChanges1798000000155 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE IF NOT EXISTS deuteron_sent_changes (
        id bigint NOT NULL AUTO_INCREMENT PRIMARY KEY,
        items longtext NOT NULL,
        sent_at datetime(6) NOT NULL,
        KEY oldest (sent_at)
      ) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE deuteron_sent_changes');
  }
}
