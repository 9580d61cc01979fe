import { VSWITCH, vswitch } from '@deuteron/ovn-schema';
import { OvsdbClient } from '@deuteron/platform/ovsdb';
import type { Cleanup } from './cleanup.js';
import { clientOptions, connected } from './northbound.js';

const MONITOR = { Open_vSwitch: { columns: ['external_ids'] } } as const;
const open = (endpoint: string) => new OvsdbClient(VSWITCH, MONITOR, clientOptions(endpoint));

/** Plugs ports as nova-compute does, on a chassis whose dummy datapath needs no real device. */
export class Chassis {
  private constructor(private readonly client: ReturnType<typeof open>) {}

  static async connect(endpoint: string, cleanup: Cleanup): Promise<Chassis> {
    const client = await connected(open(endpoint));
    cleanup.defer(`the connection to ${endpoint}`, () => client.stop());
    return new Chassis(client);
  }

  get host(): string | undefined {
    return this.setting('hostname');
  }

  async plug(portId: string, cleanup: Cleanup): Promise<void> {
    const name = `tap${portId.slice(0, 11)}`;
    const bridge = [['name', '==', this.setting('ovn-bridge') ?? 'br-int']] as const;
    const device = vswitch.insert('Interface', { name, external_ids: { 'iface-id': portId } });
    const port = vswitch.insert('Port', { name, interfaces: [device.uuid] });
    const attach = vswitch.mutate('Bridge', bridge, [['ports', 'insert', [port.uuid]]]);
    const [inserted] = await this.client.transact([port, device, vswitch.exists('Bridge', bridge), attach]);
    const detach = vswitch.mutate('Bridge', bridge, [['ports', 'delete', [inserted?.uuid ?? port.uuid]]]);
    cleanup.defer(`the interface ${name}`, () => this.client.transact([detach]));
  }

  private setting(key: string): string | undefined {
    return this.client.table('Open_vSwitch').first()?.external_ids[key];
  }
}
