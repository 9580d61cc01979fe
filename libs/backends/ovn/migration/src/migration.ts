/** Turns the database of a cloud with Open vSwitch and Neutron's agents into that of one with OVN. */
import { collectChanges, OVS_DRIVER, selectFrom } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import { agentsStep, metadataStep } from './agents.js';
import { networksStep } from './networks.js';
import { portsStep } from './ports.js';
import { routersStep } from './routers.js';
import type { MigrationPlan, PlanContext, Step } from './step.js';
import { vpnStep } from './vpn.js';
import type { Writers } from './writers.js';

/** The agents' ports go before the metadata ports come, since a subnet may have no other address left. */
const STEPS = [agentsStep, networksStep, routersStep, portsStep, metadataStep, vpnStep];

/** A cloud that runs on OVN may have VXLAN networks and DHCP agents on purpose. */
async function runsOnOvn(session: Session): Promise<boolean> {
  const { translated, bound } = await allNamed({
    translated: session.row(selectFrom('ovn_revision_numbers').select('resource_uuid').limit(1)),
    bound: session.row(
      selectFrom('ml2_port_binding_levels').select('port_id').where('driver', '=', OVS_DRIVER).limit(1),
    ),
  });
  return translated !== undefined && bound === undefined;
}

async function readSteps(session: Session, context: PlanContext): Promise<Step[]> {
  return (await runsOnOvn(session)) ? [] : Promise.all(STEPS.map((read) => read(session, context)));
}

function planOf(steps: readonly Step[]): MigrationPlan {
  const remarks = (sort: keyof MigrationPlan) =>
    steps.flatMap((step) => step[sort] ?? []).filter(({ objects }) => objects.length > 0);
  return { changes: remarks('changes'), warnings: remarks('warnings'), blockers: remarks('blockers') };
}

export async function planMigration(session: Session, context: PlanContext): Promise<MigrationPlan> {
  return planOf(await readSteps(session, context));
}

/** Plans again, and writes only if nothing blocks. Northbound must then be compared in full, since no key is sent. */
export async function applyMigration(tx: Transaction, context: PlanContext, writers: Writers): Promise<MigrationPlan> {
  const steps = await readSteps(tx, context);
  const plan = planOf(steps);
  collectChanges(tx);
  if (plan.blockers.length === 0) for (const step of steps) await step.apply?.(tx, writers);
  return plan;
}
