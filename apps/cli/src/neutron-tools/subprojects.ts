/** The projects whose schemas Deuteron keeps, as `--subproject` names them, and the tables of their Alembic revisions. */
export const SUBPROJECTS = new Map<string, 'alembic_version' | 'alembic_version_vpnaas'>([
  ['neutron', 'alembic_version'],
  ['neutron-vpnaas', 'alembic_version_vpnaas'],
]);

/** The projects whose tables are only created, and only for a plugin that is on. */
export const PLUGIN_SUBPROJECTS = ['neutron-fwaas', 'tap-as-a-service'];
