import type { MigrationInterface, QueryRunner } from 'typeorm';

export class PortLabels1798000000130 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE IF NOT EXISTS deuteron_port_labels (
        network_id varchar(36) NOT NULL,
        label varchar(255) NOT NULL,
        port_id varchar(36) NOT NULL,
        PRIMARY KEY (network_id, label, port_id)
      ) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3 COLLATE=utf8mb3_general_ci`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE deuteron_port_labels');
  }
}
