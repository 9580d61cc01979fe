import { Ports, PortStorageHooks } from '@deuteron/core/ports';
import { recordChange, tellAgents } from '@deuteron/model';
import type { Entity, Transaction } from '@deuteron/platform/database';
import { Features } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable, Optional } from '@nestjs/common';
import { TapBackend } from './backend.js';
import { PENDING_DELETE, TapFlowRow, TapMirrorRow, TapServiceRow } from './entities.js';
import { readTappedPorts } from './events.js';
import { mirrorKeyOf } from './mirrors/stored.js';
import { finishServices } from './services/reports.js';
import { vlansOf } from './services/vlans.js';

interface Removal {
  /** Leaves an `ACTIVE` object in `PENDING_DELETE` until its agent reports. A second delete then removes it. */
  readonly awaitAgent: boolean;
}

const idsOf = (rows: readonly { id: string }[]): string[] => rows.map(({ id }) => id);

@Injectable()
export class TapRemoval {
  constructor(
    private readonly ports: Ports,
    @Optional() private readonly backend?: TapBackend,
  ) {}

  async removeMirrors(tx: Transaction, mirrors: readonly TapMirrorRow[]): Promise<void> {
    if (mirrors.length === 0) return;
    const ports = await readTappedPorts(
      tx,
      this.ports,
      mirrors.map(({ port_id }) => port_id),
    );
    for (const tap_mirror of mirrors) {
      const port = ports.get(tap_mirror.port_id);
      if (port) tellAgents(tx, { event: 'tap_mirror_removed', about: port.id, tap_mirror, port });
    }
    recordChange(tx, 'tap_mirror', idsOf(mirrors).map(mirrorKeyOf));
    await tx.delete(TapMirrorRow, { id: idsOf(mirrors) });
  }

  async removeFlows(tx: Transaction, flows: readonly TapFlowRow[], removal: Removal): Promise<void> {
    if (flows.length === 0) return;
    const serviceIds = flows.map(({ tap_service_id }) => tap_service_id);
    const { services, vlans } = await allNamed({
      services: tx.find(TapServiceRow, { id: serviceIds }),
      vlans: vlansOf(tx, serviceIds),
    });
    const sinkOf = new Map(services.map(({ id, port_id }) => [id, port_id]));
    const ports = await readTappedPorts(tx, this.ports, [...sinkOf.values(), ...flows.map((flow) => flow.source_port)]);
    for (const tap_flow of flows) {
      const [port, taas_id] = [ports.get(tap_flow.source_port), vlans.get(tap_flow.tap_service_id)];
      const tap_service_port = ports.get(sinkOf.get(tap_flow.tap_service_id) ?? '');
      if (port && tap_service_port && taas_id !== undefined)
        tellAgents(tx, { event: 'tap_flow_removed', about: port.id, tap_flow, taas_id, port, tap_service_port });
    }
    await this.#deleteOrMark(tx, TapFlowRow, flows, removal);
    await finishServices(tx, idsOf(services.filter(({ status }) => status === PENDING_DELETE)));
  }

  /** Their flows go with them. */
  async removeServices(tx: Transaction, services: readonly TapServiceRow[], removal: Removal): Promise<void> {
    if (services.length === 0) return;
    const { flows, vlans, ports } = await allNamed({
      flows: tx.find(TapFlowRow, { tap_service_id: idsOf(services) }),
      vlans: vlansOf(tx, idsOf(services)),
      ports: readTappedPorts(
        tx,
        this.ports,
        services.map(({ port_id }) => port_id),
      ),
    });
    await this.removeFlows(tx, flows, removal);
    for (const tap_service of services) {
      const [port, taas_id] = [ports.get(tap_service.port_id), vlans.get(tap_service.id)];
      if (port && taas_id !== undefined)
        tellAgents(tx, { event: 'tap_service_removed', about: port.id, tap_service, taas_id, port });
    }
    // A service keeps its VLAN while an agent may still send on it, or another project's could draw it.
    const receiving = new Set(flows.filter(({ status }) => status === 'ACTIVE').map((flow) => flow.tap_service_id));
    const rows = services.map(({ id, status }) => ({ id, status: receiving.has(id) ? 'ACTIVE' : status }));
    await this.#deleteOrMark(tx, TapServiceRow, rows, removal);
  }

  async #deleteOrMark(
    tx: Transaction,
    entity: Entity<{ id: string; status: string }>,
    rows: readonly { id: string; status: string }[],
    { awaitAgent }: Removal,
  ): Promise<void> {
    const waits = ({ status }: { status: string }) => awaitAgent && this.backend?.hasServices && status === 'ACTIVE';
    await tx.update(entity, { id: idsOf(rows.filter(waits)) }, { status: PENDING_DELETE });
    await tx.delete(entity, { id: idsOf(rows.filter((row) => !waits(row))) });
  }
}

/** A port's taps go with it, at once, since an agent cannot confirm a removal on a port that it no longer has. */
@Injectable()
export class TapPortHooks extends PortStorageHooks {
  constructor(
    private readonly features: Features,
    private readonly removal: TapRemoval,
  ) {
    super();
  }

  override async beforeRemove(tx: Transaction, ids: readonly string[]): Promise<void> {
    if (!this.features.has('plugin:taas')) return;
    const { mirrors, flows, services } = await allNamed({
      mirrors: tx.find(TapMirrorRow, { port_id: ids }),
      flows: tx.find(TapFlowRow, { source_port: ids }),
      services: tx.find(TapServiceRow, { port_id: ids }),
    });
    await this.removal.removeMirrors(tx, mirrors);
    await this.removal.removeFlows(tx, flows, { awaitAgent: false });
    await this.removal.removeServices(tx, services, { awaitAgent: false });
  }
}
