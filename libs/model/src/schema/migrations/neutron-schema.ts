import { randomUUID } from 'node:crypto';
import { StartupError } from '@deuteron/platform/runtime';
import type { MigrationInterface, QueryRunner } from 'typeorm';
import { ALEMBIC_HEADS, hasColumn, readHeads, type Ask } from '../heads.js';
import { createTables } from '../table-definitions.js';

/** What a new security group starts with. `PARENT` stands for the group itself. */
const DEFAULT_RULES = ['IPv4', 'IPv6'].flatMap((ethertype) => [
  { ethertype, direction: 'egress', remote: null, everyGroup: true },
  { ethertype, direction: 'ingress', remote: 'PARENT', everyGroup: false },
]);

/** Those that refer to others come first. */
const VPN_PLACEHOLDERS = ['ipsecpeercidrs', 'ipsec_site_connections', 'vpnservices', 'ikepolicies', 'ipsecpolicies'];

/**
 * Creates whichever of Neutron's and VPNaaS's tables are missing. MariaDB cannot roll DDL back, so the Alembic heads
 * are written last: an interrupted run is simply repeated.
 */
export class NeutronSchema1798000000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const ask: Ask = (statement) => runner.query(statement.text);
    const heads = await readHeads(ask);
    if (heads.alembic_version_vpnaas.length === 0) await this.dropVpnPlaceholders(runner, ask);
    await createTables(runner);
    await runner.startTransaction();
    if (heads.alembic_version.length === 0) await this.addDefaultRules(runner);
    for (const table of ['alembic_version', 'alembic_version_vpnaas'] as const) {
      if (heads[table].length > 0) continue;
      for (const version of ALEMBIC_HEADS[table])
        await runner.query(`INSERT IGNORE INTO ${table} VALUES (?)`, [version]);
    }
    await runner.commitTransaction();
  }

  down(): Promise<void> {
    return Promise.reject(new Error("Neutron's tables are never dropped"));
  }

  /** Before 2026.2, Neutron made VPN tables in their form of 2014, which stayed so unless VPNaaS was installed. */
  private async dropVpnPlaceholders(runner: QueryRunner, ask: Ask): Promise<void> {
    const owned = [];
    for (const table of VPN_PLACEHOLDERS) if (await hasColumn(ask, table, 'tenant_id')) owned.push(table);
    if (owned.length === 0) return;
    for (const table of owned) {
      if (((await runner.query(`SELECT 1 FROM ${table} LIMIT 1`)) as unknown[]).length === 0) continue;
      throw new StartupError(
        `${table} has rows that VPNaaS never migrated: delete them, or run Neutron's own "neutron-db-manage --subproject neutron-vpnaas upgrade heads"`,
      );
    }
    await runner.query(`DROP TABLE IF EXISTS ${VPN_PLACEHOLDERS.join(', ')}`);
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
