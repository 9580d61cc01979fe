import { cloud, network, port } from '@deuteron/backends/ovn/translation';
import { pvlanPlugin } from '@deuteron/plugins/pvlan';
import { extending, type OvnPlugin } from '../plugin.js';
import { explainPvlanAcl } from './explain.js';
import { cloudWithPvlanDrop, community, networkWithPvlan, portWithPvlan } from './groups.js';

export const OVN_PVLAN: OvnPlugin = {
  plugin: pvlanPlugin,
  backend: {
    plugin: pvlanPlugin.name,
    names: [pvlanPlugin.name, ...pvlanPlugin.otherNames],
    aliases: () => [],
    providers: [],
  },
  changeKinds: ['pvlan_community'],
  kinds: [community],
  extensions: [
    extending(cloud, cloudWithPvlanDrop),
    extending(network, networkWithPvlan),
    extending(port, portWithPvlan),
  ],
  explainAcl: explainPvlanAcl,
};
