import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Guards1798000000020 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE IF NOT EXISTS deuteron_guards (
        name varchar(512) NOT NULL PRIMARY KEY,
        turn bigint NOT NULL
      ) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3 COLLATE=utf8mb3_general_ci`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE deuteron_guards');
  }
}
