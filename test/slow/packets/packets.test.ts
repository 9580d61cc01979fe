import { describeWithPackets } from '@deuteron/testing';
import { addressing } from './addressing.ts';
import { filtering } from './filtering.ts';
import { firewalls } from './firewalls.ts';
import { metadata } from './metadata.ts';
import { mirrors } from './mirrors.ts';
import { ports } from './ports.ts';
import { privateVlans } from './private-vlans.ts';
import { routing } from './routing.ts';
import { World } from './world.ts';

// The subjects are in one file's run so that they can share a cloud.
describeWithPackets('with real packets', () => {
  const world = new World();
  beforeAll(() => world.start(), 300_000);
  afterAll(() => world.stop());

  describe('addresses and names', () => addressing(world));
  describe('metadata', () => metadata(world));
  describe('security', () => filtering(world));
  describe('ports', () => ports(world));
  describe('firewalls', () => firewalls(world));
  describe('mirrors', () => mirrors(world));
  describe('private VLANs', () => privateVlans(world));
  describe('routers', () => routing(world));
});
