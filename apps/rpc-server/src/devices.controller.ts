import {
  bindingOf,
  detailsOf,
  isDevice,
  nameOf,
  Provisioning,
  sameHost,
  type Device,
} from '@deuteron/backends/agents/ml2';
import { Ports } from '@deuteron/core/ports';
import { Database } from '@deuteron/platform/database';
import { defineTopic, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { EVERYTHING } from '@deuteron/platform/rest';
import { Payload } from '@nestjs/microservices';
import { IsArray, IsString, ValidateBy } from 'class-validator';

const validator = { validate: isDevice, defaultMessage: () => '$property must name devices by MAC address or port id' };
const IsDevice = (each = false) => ValidateBy({ name: 'isDevice', validator }, { each });

class DeviceRequest {
  @IsString() host!: string;
  @IsDevice() device!: Device;
}

class DevicesRequest {
  @IsString() host!: string;
  @IsArray() @IsDevice(true) devices!: Device[];
}

class DevicesReport {
  @IsString() host!: string;
  @IsArray() @IsDevice(true) devices_up: Device[] = [];
  @IsArray() @IsDevice(true) devices_down: Device[] = [];
}

interface DeviceDown {
  device: string;
  exists: boolean;
}

interface DevicesReply {
  devices_up: Device[];
  devices_down: DeviceDown[];
  failed_devices_up: Device[];
  failed_devices_down: Device[];
}

/** What an SR-IOV agent asks and reports about the virtual functions of its host. */
const DEVICES = defineTopic<{
  get_device_details(args: DeviceRequest): { device: string };
  get_devices_details_list(args: DevicesRequest): { device: string }[];
  update_device_up(args: DeviceRequest): void;
  update_device_down(args: DeviceRequest): DeviceDown;
  update_device_list(args: DevicesReport): DevicesReply;
}>({ topic: 'q-plugin', version: '1.9' });

@RpcController(DEVICES)
export class DevicesController {
  constructor(
    private readonly db: Database,
    private readonly ports: Ports,
    private readonly provisioning: Provisioning,
  ) {}

  @RpcMethod(DEVICES, 'get_device_details')
  details(@Payload() { device, host }: DeviceRequest): Promise<{ device: string }> {
    return this.db.snapshot(async (session) => {
      const named = { device: nameOf(device) };
      const binding = await bindingOf(session, device, host);
      if (!binding) return named;
      if (binding.status !== 'ACTIVE' || !sameHost(binding.host, host)) return { ...named, no_active_binding: true };
      const port = await this.ports.get(session, EVERYTHING, binding.port_id);
      return { ...named, ...(await detailsOf(session, port, binding)) };
    });
  }

  @RpcMethod(DEVICES, 'get_devices_details_list')
  async detailsList(@Payload() { devices, host }: DevicesRequest): Promise<{ device: string }[]> {
    const details = [];
    for (const device of devices) details.push(await this.details({ device, host }));
    return details;
  }

  @RpcMethod(DEVICES, 'update_device_up')
  async up(@Payload() { device, host }: DeviceRequest): Promise<void> {
    const binding = await this.db.autocommit((session) => bindingOf(session, device, host));
    if (binding) await this.provisioning.plugged(binding.port_id, host);
  }

  @RpcMethod(DEVICES, 'update_device_down')
  async down(@Payload() { device, host }: DeviceRequest): Promise<DeviceDown> {
    const binding = await this.db.autocommit((session) => bindingOf(session, device, host));
    if (binding) await this.provisioning.unplugged(binding.port_id, host);
    return { device: nameOf(device), exists: binding !== undefined };
  }

  /** A failure fails the call, after which the agent goes over all its devices: it does not read the lists of failures. */
  @RpcMethod(DEVICES, 'update_device_list')
  async report(@Payload() { devices_up, devices_down, host }: DevicesReport): Promise<DevicesReply> {
    for (const device of devices_up) await this.up({ device, host });
    const down = [];
    for (const device of devices_down) down.push(await this.down({ device, host }));
    return { devices_up, devices_down: down, failed_devices_up: [], failed_devices_down: [] };
  }
}
