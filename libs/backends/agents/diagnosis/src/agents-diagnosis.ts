import { AGENTS_BACKEND } from '@deuteron/backends/agents/drivers';
import type { BackendDiagnosis } from '@deuteron/core/diagnosis';
import { floatingIpSteps } from './floating-ip.js';
import { surveyRouters } from './hosting.js';
import { outboxStep } from './outbox.js';
import { checkPortStatus, portWiringSteps } from './port.js';
import { routerWiringSteps } from './router.js';
import { vpnSteps } from './vpn.js';

/** Agents answer no questions, so all of this is read from what they last reported. */
export const AGENTS_DIAGNOSIS: BackendDiagnosis = {
  backend: AGENTS_BACKEND,
  portDeliverySteps: (context, port) =>
    context.diagnoses.ofPort(port) === AGENTS_DIAGNOSIS
      ? [outboxStep(context, [port.id, `network+:${port.network_id}`])]
      : [],
  portWiringSteps,
  checkPortStatus,
  routerDeliverySteps: (context, router) => [outboxStep(context, [router.id, ...router.ports.map(({ id }) => id)])],
  routerWiringSteps,
  floatingIpSteps,
  vpnSteps,
  survey: surveyRouters,
};
