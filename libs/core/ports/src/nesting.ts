import { PortBindingLevelRow, PortBindingRow, PortRow, SUBPORT_OWNER, updateObject } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import { storedJson, storedObject, UNBOUND } from './binding/binding.js';

export interface Nesting {
  readonly parent_name: string;
  readonly tag: number;
}

/** Makes a port the subport of another, or with no `nesting` frees it. A subport is plugged wherever its parent is. */
export async function nestPort(tx: Transaction, port_id: string, nesting?: Nesting): Promise<void> {
  const { bindings } = await allNamed({
    updated: updateObject(tx, PortRow, port_id, { device_owner: nesting ? SUBPORT_OWNER : '' }),
    bindings: tx.find(PortBindingRow, { port_id }),
  });
  await Promise.all([
    ...bindings.map(({ host, profile }) => {
      const { parent_name, tag, ...rest } = storedObject(profile);
      return tx.update(
        PortBindingRow,
        { port_id, host },
        { profile: storedJson({ ...rest, ...nesting }), vif_type: nesting ? 'ovs' : UNBOUND },
      );
    }),
    !nesting && tx.delete(PortBindingLevelRow, { port_id }),
  ]);
}
