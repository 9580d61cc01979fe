import { SouthboundSurvey } from '@deuteron/backends/ovn/liveness';
import { CHASSIS_PROJECTION, ChassisRow, OvnAgentRow, ProjectionRow, readSchema, whyUnknown } from '@deuteron/model';
import { ReadOnlyView, type Database } from '@deuteron/platform/database';
import { createApiServer, ReadOnlyRestModule, withPasteFilters } from '@deuteron/platform/rest';
import {
  configureLogging,
  nestLogger,
  RuntimeModule,
  StartupError,
  Task,
  type Config,
} from '@deuteron/platform/runtime';
import { inspectGateway } from '../backends.js';
import { usesOvn } from '../needed-services.js';
import { OVN_READY_MS } from '../takeover/connections.js';

const SURVEY_MS = 1000;

async function assertKnownSchema(db: Database): Promise<void> {
  const { neutron } = await db.autocommit((session) => readSchema((statement) => session.rows(statement)));
  const obstacle = neutron.heads.length === 0 ? 'the database has no Neutron schema' : whyUnknown(neutron);
  if (obstacle !== undefined) throw new StartupError(obstacle);
}

/** The API reads chassis and OVN's agents from tables that agent-liveness fills, which does not run in a trial. */
async function showChassis(config: Config, view: ReadOnlyView): Promise<void> {
  const southbound = new SouthboundSurvey(config);
  const show = () => {
    const { chassis, agents } = southbound.take();
    view.show(ChassisRow, chassis);
    view.show(OvnAgentRow, agents);
    return Promise.resolve();
  };
  southbound.client.start();
  await southbound.client.whenReady(OVN_READY_MS);
  await show();
  view.show(ProjectionRow, [CHASSIS_PROJECTION]);
  new Task('survey chassis', show, { everyMs: SURVEY_MS }).start();
}

/** It has nothing to finish, so a signal simply ends the process. */
export async function serveTrial(given: Config, port: number): Promise<void> {
  // Neutron's own log file is not written either.
  const own = Object.entries({ bind_port: String(port), log_file: '', log_dir: '' });
  const unlogged = given.overriding(own.map(([name, text]) => ({ section: 'DEFAULT', name, text, origin: 'trial' })));
  configureLogging('trial', unlogged);
  const config = withPasteFilters(unlogged);
  const api = await inspectGateway(config);
  const view = await ReadOnlyView.imposeOn(api.db);
  await assertKnownSchema(api.db);
  if (usesOvn(config)) await showChassis(config, view);
  await createApiServer(RuntimeModule.of(config, undefined, [ReadOnlyRestModule.of(api)]), config, nestLogger);
}
