import { randomUUID } from 'node:crypto';
import { PluginOptions } from '@deuteron/core/extensions';
import { Ports } from '@deuteron/core/ports';
import { firstRepeated, Listing } from '@deuteron/core/resources';
import { recordChange, tellAgents } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import {
  apiError,
  BadRequest,
  Features,
  HandlesResource,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
  type UpdateBody,
} from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable, Optional } from '@nestjs/common';
import { TapBackend } from '../backend.js';
import { checkOwner, checkServed, checkTotals, lockPorts, TapLimits } from '../common.js';
import { selectFrom, TapMirrorRow } from '../entities.js';
import { TapRemoval } from '../removal.js';
import { tapMirrors, type TapMirror } from './mirror.resource.js';
import { mirrorKeyOf, tunnelsOf, type Tunnels } from './stored.js';

type NewMirror = CreateBody<typeof tapMirrors>;

const LARGEST_ERSPAN_INDEX = 2 ** 20 - 1;

const TapMirrorTunnelConflict = apiError(
  409,
  'TapMirrorTunnelConflict',
  (id: number) => `Tunnel id ${id} is taken: each direction of each of a project's mirrors needs its own.`,
);

const listing = new Listing({ entity: TapMirrorRow });

const idsIn = (tunnels: Tunnels): number[] => Object.values(tunnels).map(Number);

async function checkTunnelsAreFree(tx: Transaction, mirrors: readonly NewMirror[]): Promise<void> {
  for (const [project_id, added] of Map.groupBy(mirrors, (mirror) => mirror.project_id)) {
    const taken = new Set((await tx.find(TapMirrorRow, { project_id })).map(tunnelsOf).flatMap(idsIn));
    const repeated = firstRepeated([...taken, ...added.flatMap(({ directions }) => idsIn(directions))]);
    if (repeated !== undefined) throw new TapMirrorTunnelConflict(repeated);
  }
}

/** An id that does not begin as another mirror's does, since the names in the data path would then collide. */
async function unusedId(tx: Transaction): Promise<string> {
  for (;;) {
    const id = randomUUID();
    const alike = selectFrom('tap_mirrors')
      .select('id')
      .where('id', 'like', `${mirrorKeyOf(id)}%`);
    if (!(await tx.row(alike))) return id;
  }
}

@HandlesResource()
@Injectable()
export class TapMirrorHandler implements ResourceHandler<typeof tapMirrors> {
  readonly definition = tapMirrors;
  readonly #limits: TapLimits;

  constructor(
    private readonly ports: Ports,
    private readonly removal: TapRemoval,
    private readonly features: Features,
    config: Config,
    @Optional() private readonly backend?: TapBackend,
  ) {
    this.#limits = config.get(TapLimits);
    if (features.has('plugin:tapmirror') && !features.has('plugin:taas'))
      throw config.invalid(PluginOptions, 'service_plugins', 'names tapmirror, which needs taas too');
  }

  async read(session: Session, query: Query): Promise<TapMirror[]> {
    return (await listing.rows(session, query)).map((row) => ({ ...row, directions: tunnelsOf(row) }));
  }

  async create(tx: Transaction, caller: Caller, bodies: readonly NewMirror[]): Promise<string[]> {
    const portOf = await lockPorts(
      tx,
      this.ports,
      caller,
      bodies.map(({ port_id }) => port_id),
    );
    for (const mirror of bodies) {
      checkOwner(portOf(mirror.port_id), mirror.project_id);
      checkServed(this.backend, portOf(mirror.port_id), 'mirror');
      this.#checkDirections(mirror);
    }
    // The lock on a project's total also keeps its tunnel ids as they are.
    await checkTotals(tx, this.#limits, 'max_tap_mirrors', TapMirrorRow, bodies);
    await checkTunnelsAreFree(tx, bodies);
    const ids = [];
    for (const mirror of bodies) {
      const id = await unusedId(tx);
      await tx.insert(TapMirrorRow, [{ ...mirror, id, directions: JSON.stringify(mirror.directions) }]);
      tellAgents(tx, { event: 'tap_added', about: mirror.port_id });
      ids.push(id);
    }
    recordChange(tx, 'tap_mirror', ids.map(mirrorKeyOf));
    return ids;
  }

  update(tx: Transaction, _caller: Caller, { id }: TapMirror, patch: UpdateBody<typeof tapMirrors>): Promise<number> {
    return tx.update(TapMirrorRow, { id }, patch);
  }

  async delete(tx: Transaction, _caller: Caller, { id }: TapMirror): Promise<void> {
    await this.removal.removeMirrors(tx, await tx.find(TapMirrorRow, { id }));
  }

  #checkDirections({ directions, mirror_type }: NewMirror): void {
    if (directions.BOTH !== undefined && !this.features.has('tap-mirror-both-direction'))
      throw new BadRequest('This backend has no direction BOTH for a mirror: give IN and OUT a tunnel id each.');
    if (mirror_type === 'erspanv1' && idsIn(directions).some((id) => id > LARGEST_ERSPAN_INDEX))
      throw new BadRequest(`The tunnel ids in the directions of an ERSPAN mirror end at ${LARGEST_ERSPAN_INDEX}.`);
  }
}
