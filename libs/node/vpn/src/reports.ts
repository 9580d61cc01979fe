import type { ConnectionStatus, HostedService, ServiceStatus } from '@deuteron/bus';
import type { Outcome } from './gateway.js';

const isPending = (status: string) => status.startsWith('PENDING_');

/** Tells which statuses the server lacks. */
export class Reports {
  /**
   * What was last sent about a service as the server gave it. A fresh copy from the server has no entry, so whatever it
   * shows, a reset to PENDING included, is put right.
   */
  private readonly sent = new WeakMap<HostedService, string>();

  /** Call `confirm` once the server has taken them. */
  due(outcomes: readonly Outcome[]): { statuses: ServiceStatus[]; confirm: () => void } {
    const due = outcomes
      .flatMap((outcome) => outcome.services.map((service) => ({ service, status: statusOf(service, outcome) })))
      .filter(({ service, status }) => this.sent.get(service) !== JSON.stringify(status));
    return {
      statuses: due.map(({ status }) => status),
      confirm: () => {
        for (const { service, status } of due) this.sent.set(service, JSON.stringify(status));
      },
    };
  }
}

/** A service is ACTIVE while its daemon has any of its connections, up or not. */
function statusOf(service: HostedService, { tunnelStatuses, failed }: Outcome): ServiceStatus {
  const connections = service.ipsec_site_connections;
  const runs = service.admin_state_up && connections.some(({ admin_state_up }) => admin_state_up);
  const statuses = connections.map(({ id, status }): [string, ConnectionStatus] => [
    id,
    { status: 'DOWN', ...tunnelStatuses.get(id), updated_pending_status: isPending(status) },
  ]);
  return {
    id: service.id,
    status: !runs ? 'DOWN' : failed ? 'ERROR' : 'ACTIVE',
    updated_pending_status: isPending(service.status),
    ipsec_site_connections: Object.fromEntries(statuses),
  };
}
