import { StartupError } from '@deuteron/platform/runtime';
import { type Command, Option } from 'commander';
import { REWRITE_FLAG } from '../commands/db.js';
import { examples } from '../help.js';
import { PLUGIN_SUBPROJECTS, SUBPROJECTS } from './subprojects.js';
import { addOverrides, createTool } from './tool.js';

const LACKING_COMMANDS = ['branches', 'check_migration', 'downgrade', 'heads', 'history', 'revision', 'stamp'];
const LACKING_FLAGS = ['--delta <steps>', '--sql', '--mysql-engine <engine>'];
const TARGETS = ['head', 'heads', 'expand@head', 'contract@head'];
const OFFLINE_MIGRATIONS_PENDING = 2;

interface UpgradeFlags {
  expand?: true;
  contract?: true;
  rewriteWeakVpnPolicies?: true;
}

function refuse(what: string): never {
  throw new StartupError(`${what} is not provided: Deuteron has one schema, that of Neutron 2026.2`);
}

function assertWholeUpgrade(revision: string | undefined, byBranch: boolean): void {
  if (revision !== undefined && byBranch) throw new StartupError('name a revision or a branch, not both');
  if (revision === undefined && !byBranch) throw new StartupError('say "heads", --expand or --contract');
  if (revision !== undefined && !TARGETS.includes(revision)) refuse(`upgrading to ${revision}`);
}

export function createDbManage(): Command {
  const tool = createTool('neutron-db-manage', "Deuteron's stand-in for Neutron's database tool.")
    .option('--subproject <name>', 'whose revisions to read; upgrade does the same for any name')
    .addHelpText('after', examples({ 'neutron-db-manage upgrade heads': 'As "deuteron db upgrade"' }));
  const loadConfig = addOverrides(tool, ['database-connection']);
  const subproject = () => tool.opts<{ subproject?: string }>().subproject;

  tool.hook('preAction', () => {
    const name = subproject() ?? 'neutron';
    if (PLUGIN_SUBPROJECTS.includes(name))
      console.error(`Deuteron creates the tables of ${name} if its plugin is on, and does not upgrade older ones.`);
    else if (!SUBPROJECTS.has(name))
      console.error(`Deuteron has no revisions of ${name}, and leaves its tables as they are.`);
  });

  const upgrade = tool
    .command('upgrade [revision]')
    .description('create or update all the tables')
    .addOption(new Option('--expand', 'the same as "heads"').conflicts('contract'))
    .option('--contract', 'the same as "heads"')
    .option(...REWRITE_FLAG)
    .action(async (revision: string | undefined, flags: UpgradeFlags) => {
      assertWholeUpgrade(revision, flags.expand ?? flags.contract ?? false);
      const { upgradeDatabase } = await import('../actions/db-upgrade.js');
      const { rewriteWeakVpnPolicies } = flags;
      await upgradeDatabase(loadConfig(), { rewriteWeakVpnPolicies, withVpn: subproject() === 'neutron-vpnaas' });
    });
  for (const flag of LACKING_FLAGS.map((flags) => new Option(flags).hideHelp()))
    upgrade.addOption(flag).on(`option:${flag.name()}`, () => refuse(`upgrade --${flag.name()}`));

  tool
    .command('current')
    .description("print the database's Alembic revisions")
    .addOption(new Option('--verbose').hideHelp())
    .action(async () => {
      const { printRevisions } = await import('../actions/db-current.js');
      await printRevisions(loadConfig(), subproject());
    });

  tool
    .command('has_offline_migrations')
    .description('exit with 2 unless the database is at the heads of 2026.2')
    .action(async () => {
      const { isAtHeads } = await import('../actions/db-current.js');
      const current = await isAtHeads(loadConfig(), subproject());
      console.log(current ? 'No offline migration is pending.' : 'The database is not at the heads of 2026.2.');
      if (!current) process.exitCode = OFFLINE_MIGRATIONS_PENDING;
    });

  for (const name of LACKING_COMMANDS) {
    tool
      .command(`${name} [arguments...]`, { hidden: true })
      .allowUnknownOption()
      .action(() => refuse(`"${name}"`));
  }
  return tool;
}
