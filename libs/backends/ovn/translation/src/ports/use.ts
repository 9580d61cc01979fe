import { useOf, type NbRow } from '@deuteron/backends/ovn/engine';
import { ExternalId, idInName } from '@deuteron/ovn-schema';
import { switchPort } from './rows.js';

function addressesIn({ external_ids }: NbRow<'Logical_Switch_Port'>): string[] {
  return (external_ids[ExternalId.cidrs] ?? '').split(' ').flatMap((cidr) => (cidr ? cidr.replace(/\/.*/, '') : []));
}

export const portUse = useOf(switchPort, {
  addresses(row) {
    const network_id = idInName(row.external_ids[ExternalId.networkName] ?? '');
    return network_id === undefined ? [] : addressesIn(row).map((ip_address) => ({ network_id, ip_address }));
  },
  describe(row) {
    const { up, options, external_ids } = row;
    const host = options['requested-chassis'];
    const device = [external_ids[ExternalId.deviceOwner], external_ids[ExternalId.deviceId]].filter(Boolean).join(' ');
    const addresses = addressesIn(row).join(' and ');
    const state = up ? `IN USE: it is up${host ? ` on ${host}` : ''}` : 'not in use now: it is down';
    return [state, device && `belongs to ${device}`, addresses && `has ${addresses}`].filter(Boolean).join(', ');
  },
});
