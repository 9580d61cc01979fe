import type { MigrationInterface, QueryRunner } from 'typeorm';

export class SetAside1798000000140 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE IF NOT EXISTS deuteron_set_aside (
        id bigint NOT NULL AUTO_INCREMENT PRIMARY KEY,
        destination varchar(64) NOT NULL,
        order_key varchar(64) NOT NULL,
        holds_up tinyint(1) NOT NULL,
        item longtext NOT NULL,
        subject text NOT NULL,
        request_id varchar(64),
        created_at datetime(6) NOT NULL,
        attempts int NOT NULL,
        error text,
        retry_at datetime(6),
        KEY in_order (order_key, id),
        KEY first_rows (order_key, retry_at),
        KEY due (destination, retry_at)
      ) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE deuteron_set_aside');
  }
}
