/**
 * What Neutron's and VPNaaS's Alembic revisions since 2024.1 do to a database. DDL cannot be rolled back, so each can be
 * run again from its start after an interruption.
 */
import { QueryFailedError, type QueryRunner } from 'typeorm';
import type { Heads } from './heads.js';
import { columnOf, createTables } from './table-definitions.js';

export interface Revision {
  readonly id: string;
  readonly summary: string;
  /** The first release whose schema ends with this revision. */
  readonly completes?: string;
  readonly apply: (runner: QueryRunner) => Promise<unknown>;
}

/** One project's expand branch. Its contract branch has not changed in these releases. */
export interface History {
  readonly project: string;
  readonly table: keyof Heads;
  readonly contractHead: string;
  readonly oldest: Pick<Revision, 'id'> & { readonly completes: string };
  readonly revisions: readonly Revision[];
}

const DUPLICATE_COLUMN = 1060;
const DUPLICATE_KEY_NAME = 1061;

/** MySQL has no `ADD ... IF NOT EXISTS`. */
async function addOnce(runner: QueryRunner, table: string, definition: string): Promise<void> {
  try {
    await runner.query(`ALTER TABLE ${table} ADD ${definition}`);
  } catch (error) {
    const errno = error instanceof QueryFailedError && (error.driverError as { errno?: number }).errno;
    if (errno !== DUPLICATE_COLUMN && errno !== DUPLICATE_KEY_NAME) throw error;
  }
}

const creating =
  (...tables: string[]) =>
  (runner: QueryRunner) =>
    createTables(runner, tables);

const TRUE_WORDS = ['1', 't', 'true', 'on', 'y', 'yes'];

function parsedProfile(text: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(text) as object) };
  } catch {
    return {};
  }
}

async function moveTrustedOutOfProfiles(runner: QueryRunner): Promise<void> {
  await createTables(runner, ['porttrusted']);
  // Of a migrating port's two bindings, the active one decides.
  const bindings = (await runner.query(
    `SELECT port_id, host, profile FROM ml2_port_bindings WHERE profile LIKE '%"trusted"%' ORDER BY status`,
  )) as { port_id: string; host: string; profile: string }[];
  for (const { port_id, host, profile } of bindings) {
    const { trusted, ...rest } = parsedProfile(profile);
    if (trusted === undefined || trusted === null) continue;
    const word = typeof trusted === 'string' ? trusted.trim().toLowerCase() : JSON.stringify(trusted);
    await runner.query('INSERT IGNORE INTO porttrusted VALUES (?, ?)', [port_id, TRUE_WORDS.includes(word)]);
    await runner.query('UPDATE ml2_port_bindings SET profile = ? WHERE port_id = ? AND host = ?', [
      Object.keys(rest).length > 0 ? JSON.stringify(rest) : '',
      port_id,
      host,
    ]);
  }
}

/** Workers that started together could each store the default ranges. The oldest copy stays. */
async function makeSegmentRangesUnique(runner: QueryRunner): Promise<void> {
  const table = 'network_segment_ranges';
  await runner.query(`UPDATE ${table} SET physical_network = '' WHERE physical_network IS NULL`);
  const copies = (await runner.query(
    `SELECT DISTINCT later.standard_attr_id AS id FROM ${table} later
     JOIN ${table} earlier USING (\`default\`, network_type, physical_network, minimum, maximum)
     WHERE earlier.standard_attr_id < later.standard_attr_id`,
  )) as { id: number }[];
  for (const { id } of copies) await runner.query('DELETE FROM standardattributes WHERE id = ?', [id]);
  await runner.query(`ALTER TABLE ${table} MODIFY ${columnOf(table, 'physical_network')}`);
  await addOnce(runner, table, `UNIQUE uniq_${table} (\`default\`, network_type, physical_network, minimum, maximum)`);
}

async function addEvpn(runner: QueryRunner): Promise<void> {
  await addOnce(runner, 'ports', 'UNIQUE uniq_ports0id0network_id (id, network_id)');
  await createTables(runner, ['vni_allocations', 'vlan_allocations', 'vni_vlan_mapping']);
  await createTables(runner, ['evpn_l3_instances', 'evpn_networks', 'evpn_advertised_ports']);
}

export const NEUTRON_HISTORY: History = {
  project: 'Neutron',
  table: 'alembic_version',
  contractHead: '5c85685d616d',
  oldest: { id: '0e6eff810791', completes: '2024.1' },
  revisions: [
    {
      id: '175fa80908e1',
      summary: 'the NUMA policy "socket"',
      apply: (runner) =>
        runner.query(
          `ALTER TABLE portnumaaffinitypolicies MODIFY ${columnOf('portnumaaffinitypolicies', 'numa_affinity_policy')}`,
        ),
    },
    {
      id: '5bcb7b31ec7d',
      summary: '"trusted" moves from binding:profile to the port, and now needs the extension driver port_trusted',
      completes: '2024.2',
      apply: moveTrustedOutOfProfiles,
    },
    {
      id: 'ad80a9f07c5c',
      summary: 'QinQ networks',
      completes: '2025.1',
      apply: (runner) => addOnce(runner, 'networks', columnOf('networks', 'qinq')),
    },
    {
      id: 'd553edeb540f',
      summary: 'tags become case-sensitive',
      completes: '2025.2',
      apply: (runner) => runner.query('ALTER TABLE tags CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_bin'),
    },
    {
      id: 'b1bca967e19d',
      summary: 'duplicate segment ranges are deleted',
      completes: '2026.1',
      apply: makeSegmentRangesUnique,
    },
    { id: 'bdae3a00c493', summary: 'private VLANs', apply: creating('networkpvlan', 'portpvlan') },
    { id: 'a00aa97899c0', summary: 'EVPN', apply: addEvpn },
    {
      id: 'a1b2c3d4e5f6',
      summary: "a default for security groups' statefulness",
      apply: creating('security_groups_default_statefulness'),
    },
    {
      id: 'c7f8d9e0f1a2',
      summary: 'routes leaked to BGP',
      completes: '2026.2',
      apply: creating('subnet_bgp_leak_routes'),
    },
  ],
};

export const POLICY_TABLES = ['ikepolicies', 'ipsecpolicies'] as const;

/** What 2026.2 no longer stores, by column, and what takes its place. */
export const WEAK_ALGORITHMS = [
  { column: 'auth_algorithm', weak: 'sha1', replacement: 'sha256' },
  { column: 'encryption_algorithm', weak: '3des', replacement: 'aes-256' },
] as const;

async function addAlgorithms(runner: QueryRunner): Promise<void> {
  for (const table of POLICY_TABLES) {
    const columns = WEAK_ALGORITHMS.map(({ column, weak }) =>
      columnOf(table, column).replace('enum(', `enum('${weak}',`),
    );
    await runner.query(`ALTER TABLE ${table} MODIFY ${[...columns, columnOf(table, 'pfs')].join(', MODIFY ')}`);
  }
}

async function removeWeakAlgorithms(runner: QueryRunner): Promise<void> {
  for (const table of POLICY_TABLES) {
    for (const { column, weak, replacement } of WEAK_ALGORITHMS) {
      await runner.query(`UPDATE ${table} SET ${column} = ? WHERE ${column} = ?`, [replacement, weak]);
      await runner.query(`ALTER TABLE ${table} MODIFY ${columnOf(table, column)}`);
    }
  }
}

export const VPNAAS_HISTORY: History = {
  project: 'VPNaaS',
  table: 'alembic_version_vpnaas',
  contractHead: 'e50641731f1a',
  oldest: { id: '22e0145ac80b', completes: '2024.1' },
  revisions: [
    { id: 'b18aab30fddc', summary: 'more algorithms', completes: '2025.1', apply: addAlgorithms },
    { id: '842256a43ce2', summary: 'sha1 and 3des are removed', completes: '2026.2', apply: removeWeakAlgorithms },
  ],
};
