/** The projects whose schemas Deuteron keeps, as `--subproject` names them, and the tables of their Alembic revisions. */
export const SUBPROJECTS = new Map<string, 'alembic_version' | 'alembic_version_vpnaas'>([
  ['neutron', 'alembic_version'],
  ['neutron-vpnaas', 'alembic_version_vpnaas'],
]);
