import { ENDPOINT } from '@deuteron/platform/ovsdb';
import { Section, StringOption } from '@deuteron/platform/runtime';
import { Matches } from 'class-validator';

@Section('ovs')
export class OvsOptions {
  @StringOption("This node's Open vSwitch database.")
  @Matches(ENDPOINT, { message: 'must be tcp:HOST:PORT or unix:PATH' })
  ovsdb_connection = 'unix:/usr/local/var/run/openvswitch/db.sock';
}
