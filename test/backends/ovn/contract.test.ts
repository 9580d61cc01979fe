import { sharedCloud } from '@deuteron/testing';
import { backendContract } from '../contract.ts';

const cloud = await sharedCloud();

backendContract({
  cloud,
  host: 'compute1',
  vifType: 'ovs',
  plug: (port) => cloud.plug(port),
  unplug: (port) => cloud.unplug(port),
});
