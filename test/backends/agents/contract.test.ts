import { startCloud } from '@deuteron/testing';
import { rpcAgent } from '../../support/stand-ins/rpc-agent.ts';
import { backendContract } from '../contract.ts';

const cloud = await startCloud({ ovn: false, config: { DEFAULT: { agent_down_time: 600 } } });
const agent = await rpcAgent(cloud, 'sriov', 'sriov1');
afterAll(() => agent[Symbol.asyncDispose]());

const pci_slot = '0000:03:10.1';
const report = (method: string) => (port) => agent.call(method, { device: [port.mac_address, pci_slot] }, '1.9');

backendContract({
  cloud,
  host: 'sriov1',
  vifType: 'hw_veb',
  binding: {
    'binding:vnic_type': 'direct',
    'binding:profile': { pci_slot, pci_vendor_info: '8086:10ed', physical_network: 'foo' },
  },
  plug: report('update_device_up'),
  unplug: report('update_device_down'),
});
