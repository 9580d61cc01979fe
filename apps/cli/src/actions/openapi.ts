import { AGENTS_BACKEND } from '@deuteron/backends/agents/drivers';
import { OVN_BACKEND } from '@deuteron/backends/ovn/drivers';
import { Backends, BackendsModule, type Backend } from '@deuteron/core/backends';
import { EXTENSION_DRIVERS } from '@deuteron/core/extensions';
import { describeApi, inspectApi, RestModule } from '@deuteron/platform/rest';
import { Config, Health, RuntimeModule, type ConfigSource } from '@deuteron/platform/runtime';
import { DomainModule, PLUGINS } from '@deuteron/plugins/registry';
import { backendsOf } from '../backends.js';

const EVERY_PLUGIN = [
  ...PLUGINS.filter(({ needsBackend }) => !needsBackend).map(({ name }) => name),
  ...(OVN_BACKEND.servicePlugins ?? []).map(({ names }) => names[0]),
];

/** Nothing is started, so these servers are never asked. */
const EVERYTHING_ON = `
[DEFAULT]
auth_strategy = noauth
service_plugins = ${EVERY_PLUGIN.join()}
[ml2]
mechanism_drivers = ovn,openvswitch
extension_drivers = ${EXTENSION_DRIVERS.join()}
[database]
connection = mysql://localhost/neutron
`;

/** No cloud has two router plugins, so OVN's plugins stand for the agents' too. */
const EVERY_EXTENSION: Backend = {
  ...OVN_BACKEND,
  servicePlugins: OVN_BACKEND.servicePlugins?.map((own) => {
    const others = AGENTS_BACKEND.servicePlugins?.filter(({ plugin }) => plugin === own.plugin) ?? [];
    return { ...own, aliases: (config) => [own, ...others].flatMap((each) => each.aliases(config)) };
  }),
};

export async function printOpenApi(sources: ConfigSource[]): Promise<void> {
  const config = sources.length > 0 ? Config.load({ sources }) : Config.fromText(EVERYTHING_ON);
  const backends = sources.length > 0 ? backendsOf(config) : new Backends(config, [EVERY_EXTENSION, AGENTS_BACKEND]);
  const api = await inspectApi(
    RuntimeModule.of(config, new Health(), [
      DomainModule,
      RestModule,
      BackendsModule.of(backends),
      ...backends.modules,
    ]),
  );
  console.log(JSON.stringify(describeApi(api), undefined, 2));
}
