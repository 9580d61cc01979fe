export const UNBOUND = 'unbound';
export const BINDING_FAILED = 'binding_failed';
/** What the API shows for a distributed router's interface. Its row says `unbound`. */
export const DISTRIBUTED = 'distributed';

/** What holds for a port that has no active row in `ml2_port_bindings`. */
export const NO_BINDING = { host: '', vif_type: UNBOUND, vnic_type: 'normal', profile: '', vif_details: '' };

export function isBound(vifType: string): boolean {
  return vifType !== UNBOUND && vifType !== BINDING_FAILED;
}
