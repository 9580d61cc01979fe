import { type AgentKind, LocalSwitch, Registration } from '@deuteron/node/host';
import { Config, Health, Task } from '@deuteron/platform/runtime';
import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { LocalPorts } from './local-ports.js';
import { NovaMetadata } from './nova-metadata.js';
import { Provisioner } from './provisioner.js';
import { RequestServer } from './request-server.js';

const KIND: AgentKind = {
  name: 'metadata_agent',
  chassisSeed: 'd34bf9f6-da32-4871-9af8-15a4626b41ab',
  keys: { id: 'neutron:ovn-metadata-id', acknowledged: 'neutron:ovn-metadata-sb-cfg' },
};

/** Neutron's OVN agent also serves metadata. While its keys are on a chassis, it is listed in this agent's place. */
const OVN_AGENT_KEYS = [
  'neutron:ovn-neutron-agent-id',
  'neutron:ovn-neutron-agent-sb-cfg',
  'neutron:description-neutron-agent',
];

@Module({ providers: [LocalSwitch, LocalPorts, NovaMetadata, Provisioner, RequestServer] })
export class MetadataAgentModule implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly registration: Registration;
  private readonly ovnAgentCleanup: Task;

  constructor(
    private readonly ports: LocalPorts,
    private readonly provisioner: Provisioner,
    private readonly server: RequestServer,
    localSwitch: LocalSwitch,
    config: Config,
    health: Health,
  ) {
    const kind = { ...KIND, extraKeys: () => ({ 'neutron:ovn-bridge': localSwitch.bridgeName }) };
    this.ovnAgentCleanup = new Task('replace-ovn-agent', () => ports.removeChassisKeys(OVN_AGENT_KEYS));
    this.registration = new Registration(kind, localSwitch, config, health, () => this.ovnAgentCleanup.start());
  }

  async onApplicationBootstrap(): Promise<void> {
    await this.server.start();
    this.ports.start();
    this.provisioner.start();
    this.registration.start();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([this.registration.stop(), this.provisioner.stop(), this.server.stop()]);
    await Promise.all([this.ovnAgentCleanup.stop(), this.ports.stop()]);
  }
}
