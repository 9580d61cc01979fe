import {
  bindingOf,
  detailsOf,
  isDevice,
  nameOf,
  portIdOf,
  Provisioning,
  sameHost,
  type Device,
} from '@deuteron/backends/agents/ml2';
import { Ports } from '@deuteron/core/ports';
import { Database } from '@deuteron/platform/database';
import { defineTopic, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { EVERYTHING } from '@deuteron/platform/rest';
import { Payload } from '@nestjs/microservices';
import { IsArray, IsBoolean, IsOptional, isString, IsString, ValidateBy } from 'class-validator';

const validator = { validate: isDevice, defaultMessage: () => '$property must name devices by MAC address or port id' };
const IsDevice = (each = false) => ValidateBy({ name: 'isDevice', validator }, { each });

class DeviceRequest {
  @IsString() host!: string;
  @IsOptional() @IsBoolean() refresh_tunnels?: boolean | null;
  @IsDevice() device!: Device;
}

class DevicesRequest {
  @IsString() host!: string;
  @IsArray() @IsDevice(true) devices!: Device[];
}

class DevicesReport {
  @IsString() host!: string;
  @IsOptional() @IsBoolean() refresh_tunnels?: boolean | null;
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

/** What L2 agents report of their hosts' ports. Only SR-IOV agents ask for details: the others have versioned objects. */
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
  async up(@Payload() { device, ...request }: DeviceRequest): Promise<void> {
    await this.report({ ...request, devices_up: [device], devices_down: [] });
  }

  @RpcMethod(DEVICES, 'update_device_down')
  async down(@Payload() { device, host }: DeviceRequest): Promise<DeviceDown> {
    const [down] = await this.#reportDown([device], host);
    return down ?? { device: nameOf(device), exists: false };
  }

  /** A failure fails the call, after which the agent goes over all its devices. */
  @RpcMethod(DEVICES, 'update_device_list')
  async report(@Payload() { devices_up, devices_down, host, refresh_tunnels }: DevicesReport): Promise<DevicesReply> {
    const ids = await this.#portIdsOf(devices_up, host);
    await this.provisioning.report(ids.filter(isString), host, 'ACTIVE', refresh_tunnels ?? false);
    const down = await this.#reportDown(devices_down, host);
    return { devices_up, devices_down: down, failed_devices_up: [], failed_devices_down: [] };
  }

  async #reportDown(devices: readonly Device[], host: string): Promise<DeviceDown[]> {
    const ids = await this.#portIdsOf(devices, host);
    const found = await this.provisioning.report(ids.filter(isString), host, 'DOWN');
    return devices.map((device, index) => ({ device: nameOf(device), exists: found.has(ids[index] ?? '') }));
  }

  async #portIdsOf(devices: readonly Device[], host: string): Promise<(string | undefined)[]> {
    if (devices.length === 0) return [];
    return this.db.autocommit((session) => Promise.all(devices.map((device) => portIdOf(session, device, host))));
  }
}
