import type { BindRequest } from '@deuteron/core/backends';
import { PortRow } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { InvalidInput, type Json } from '@deuteron/platform/rest';
import { PortNotFound } from '../errors.js';

type Check = (value: Json) => boolean;

const isText: Check = (value) => typeof value === 'string';
const isTag: Check = (value) => Number.isInteger(value) && Number(value) >= 0 && Number(value) <= 4095;
const PCI_DEVICE = {
  pci_vendor_info: isText,
  pci_slot: isText,
  physical_network: (value: Json) => value === null || isText(value),
};

/** Keys that are read together: a profile has all of a group or none of it. */
const KEY_GROUPS: readonly { vnic_type?: string; keys: Readonly<Record<string, Check>> }[] = [
  { keys: { parent_name: isText, tag: isTag } },
  { keys: { 'vtep-physical-switch': isText, 'vtep-logical-switch': isText } },
  { vnic_type: 'direct', keys: PCI_DEVICE },
  {
    vnic_type: 'remote-managed',
    keys: { ...PCI_DEVICE, card_serial_number: isText, pf_mac_address: isText, vf_num: Number.isInteger },
  },
];

function invalid(reason: string): Error {
  return new InvalidInput(`Invalid binding:profile: ${reason}.`);
}

export async function checkProfile(session: Session, { vnic_type, profile }: BindRequest): Promise<void> {
  const { capabilities = [], migrating_to = null, parent_name } = profile;
  if (!Array.isArray(capabilities)) throw invalid('capabilities must be a list');
  if (migrating_to !== null && !isText(migrating_to)) throw invalid('migrating_to must be the name of a host');
  for (const group of KEY_GROUPS.filter((each) => (each.vnic_type ?? vnic_type) === vnic_type)) {
    const keys = Object.keys(group.keys);
    const plainSriov = group.vnic_type === 'direct' && capabilities.length > 0 && !capabilities.includes('switchdev');
    if (plainSriov || !keys.some((key) => key in profile)) continue;
    for (const [key, check] of Object.entries(group.keys)) {
      const value = profile[key];
      if (value === undefined) throw invalid(`${keys.join(', ')} must be given together`);
      if (!check(value)) throw invalid(`${key} has a value of the wrong type or range`);
    }
  }
  if (typeof parent_name === 'string' && !(await session.findOne(PortRow, { id: parent_name })))
    throw new PortNotFound(parent_name);
}
