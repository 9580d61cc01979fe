import { OVN_BACKEND } from '@deuteron/backends/ovn/drivers';
import type { BackendDiagnosis } from '@deuteron/core/diagnosis';
import { floatingIpSteps } from './explain/floating-ip.js';
import { checkPortStatus, portDeliverySteps, portWiringSteps } from './explain/port.js';
import { routerDeliverySteps, routerWiringSteps } from './explain/router.js';
import { vpnSteps } from './explain/vpn.js';
import type { OvnCloud } from './ovn-cloud.js';
import { checkOvnServers } from './ovn-servers.js';
import { surveyNorthbound } from './survey.js';

export function ovnDiagnosis(cloud: OvnCloud): BackendDiagnosis {
  return {
    backend: OVN_BACKEND,
    connect: () => cloud.connect(),
    portDeliverySteps: (context, port) => portDeliverySteps({ ...context, cloud }, port),
    portWiringSteps: (context, port) => portWiringSteps({ ...context, cloud }, port),
    checkPortStatus: (context, port) => checkPortStatus({ ...context, cloud }, port),
    routerDeliverySteps: (context, router) => routerDeliverySteps({ ...context, cloud }, router),
    routerWiringSteps: (context, router) => Promise.resolve(routerWiringSteps({ ...context, cloud }, router)),
    floatingIpSteps: (context, floatingIp) => floatingIpSteps({ ...context, cloud }, floatingIp),
    vpnSteps: (context, vpn) => vpnSteps({ ...context, cloud }, vpn),
    checkServers: () => checkOvnServers(cloud),
    survey: (context) => surveyNorthbound({ ...context, cloud }),
  };
}
