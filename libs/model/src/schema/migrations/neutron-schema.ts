import { randomUUID } from 'node:crypto';
import type { MigrationInterface, QueryRunner } from 'typeorm';
import { ALEMBIC_HEADS, readHeads } from '../heads.js';
import { NEUTRON_TABLES } from './neutron-tables.js';

/** What a new security group starts with. `PARENT` stands for the group itself. */
const DEFAULT_RULES = ['IPv4', 'IPv6'].flatMap((ethertype) => [
  { ethertype, direction: 'egress', remote: null, everyGroup: true },
  { ethertype, direction: 'ingress', remote: 'PARENT', everyGroup: false },
]);

/**
 * Creates whichever of Neutron's and VPNaaS's tables are missing. MariaDB cannot roll DDL back, so the Alembic heads
 * are written last: an interrupted run is simply repeated.
 */
export class NeutronSchema1798000000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`SET foreign_key_checks = 0; ${NEUTRON_TABLES} SET foreign_key_checks = 1`);
    const heads = await readHeads((statement) => runner.query(statement.text));
    await runner.startTransaction();
    if (heads.alembic_version.length === 0) await this.addDefaultRules(runner);
    for (const [table, versions] of Object.entries(ALEMBIC_HEADS)) {
      for (const version of versions) await runner.query(`INSERT IGNORE INTO ${table} VALUES (?)`, [version]);
    }
    await runner.commitTransaction();
  }

  down(): Promise<void> {
    return Promise.reject(new Error("Neutron's tables are never dropped"));
  }

  private async addDefaultRules(runner: QueryRunner): Promise<void> {
    for (const { ethertype, direction, remote, everyGroup } of DEFAULT_RULES) {
      // Clients recognise the stock rules by this description.
      const description = `Legacy default SG rule for ${direction} traffic`;
      await runner.query(
        `INSERT INTO standardattributes (resource_type, description) VALUES ('securitygroupdefaultrules', ?);
         INSERT INTO securitygroupdefaultrules
           (id, standard_attr_id, remote_group_id, direction, ethertype, used_in_default_sg, used_in_non_default_sg)
         VALUES (?, LAST_INSERT_ID(), ?, ?, ?, TRUE, ?)`,
        [description, randomUUID(), remote, direction, ethertype, everyGroup],
      );
    }
  }
}
