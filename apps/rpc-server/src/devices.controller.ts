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
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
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

/** What an SR-IOV agent asks and reports about the virtual functions of its host. */
@RpcController({ topic: 'q-plugin', version: '1.9' })
export class DevicesController {
  constructor(
    private readonly db: Database,
    private readonly ports: Ports,
    private readonly provisioning: Provisioning,
  ) {}

  @RpcMethod('get_device_details')
  details(@Payload() { device, host }: DeviceRequest): Promise<object> {
    return this.db.snapshot(async (session) => {
      const named = { device: nameOf(device) };
      const binding = await bindingOf(session, device, host);
      if (!binding) return named;
      if (binding.status !== 'ACTIVE' || !sameHost(binding.host, host)) return { ...named, no_active_binding: true };
      const port = await this.ports.get(session, EVERYTHING, binding.port_id);
      return { ...named, ...(await detailsOf(session, port, binding)) };
    });
  }

  @RpcMethod('get_devices_details_list')
  async detailsList(@Payload() { devices, host }: DevicesRequest): Promise<object[]> {
    const details = [];
    for (const device of devices) details.push(await this.details({ device, host }));
    return details;
  }

  @RpcMethod('update_device_up')
  async up(@Payload() { device, host }: DeviceRequest): Promise<void> {
    const binding = await this.db.autocommit((session) => bindingOf(session, device, host));
    if (binding) await this.provisioning.plugged(binding.port_id, host);
  }

  @RpcMethod('update_device_down')
  async down(@Payload() { device, host }: DeviceRequest): Promise<object> {
    const binding = await this.db.autocommit((session) => bindingOf(session, device, host));
    if (binding) await this.provisioning.unplugged(binding.port_id, host);
    return { device: nameOf(device), exists: binding !== undefined };
  }

  /** A failure fails the call, after which the agent goes over all its devices: it does not read the lists of failures. */
  @RpcMethod('update_device_list')
  async report(@Payload() { devices_up, devices_down, host }: DevicesReport): Promise<object> {
    for (const device of devices_up) await this.up({ device, host });
    const down = [];
    for (const device of devices_down) down.push(await this.down({ device, host }));
    return { devices_up, devices_down: down, failed_devices_up: [], failed_devices_down: [] };
  }
}
