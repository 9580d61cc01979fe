import type { MigrationInterface, QueryRunner } from 'typeorm';

export class QuotaCredits1798000000020 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE IF NOT EXISTS deuteron_quota_credits (
        project_id varchar(255) NOT NULL,
        resource varchar(64) NOT NULL,
        stripe smallint NOT NULL,
        turn bigint NOT NULL DEFAULT 0,
        remaining int NOT NULL DEFAULT 0,
        default_limit int,
        expires_at datetime,
        PRIMARY KEY (project_id, resource, stripe)
      ) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3 COLLATE=utf8mb3_general_ci`);
    // We keep no tallies there, so Neutron must count afresh if it gets the database back.
    await runner.query('UPDATE quotausages SET dirty = TRUE');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE deuteron_quota_credits');
  }
}
