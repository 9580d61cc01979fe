/** The rows that exist once in a cloud, under the one key `cloud:all`. */
import { Kind, Rows, type Context, type Draft, type Identified } from '@deuteron/backends/ovn/engine';
import { DROP_PORT_GROUP } from '@deuteron/ovn-schema';
import { GatewayOptions, NorthboundGlobalOptions } from './options.js';

export const CLOUD_ID = 'all';

const DROP_PRIORITY = 1000;
const DISTRIBUTED_KEY = 'neutron:fip-distributed';

/** Holds every port that has port security, and drops whatever no rule of a higher priority allows. */
const dropGroup = new Rows('Port_Group', {
  owner: ({ name }) => (name === DROP_PORT_GROUP ? CLOUD_ID : undefined),
  columns: ['name'],
});
export const droppedPorts = dropGroup.holder('ports');
export const dropAcls = dropGroup.holder('acls');

const dropMatch = (port: 'inport' | 'outport') => `${port} == @${DROP_PORT_GROUP} && ip`;
export const DROP_MATCHES = [dropMatch('inport'), dropMatch('outport')];

export const dropAcl = new Rows('ACL', {
  nested: ({ match }) => DROP_MATCHES.includes(match),
  heldBy: [dropAcls],
  identifiedBy: ['match'],
  columns: ['direction', 'priority', 'action'],
});

function dropRows(): Draft[] {
  const drop = (direction: string, match: string) =>
    dropAcl.row({ direction, match, priority: DROP_PRIORITY, action: 'drop' }, dropAcls.of(CLOUD_ID));
  return [
    dropGroup.row({ name: DROP_PORT_GROUP }),
    drop('from-lport', dropMatch('inport')),
    drop('to-lport', dropMatch('outport')),
  ];
}

const globalRow = new Rows('NB_Global', {
  owner: () => CLOUD_ID,
  mapKeys: {
    external_ids: [DISTRIBUTED_KEY],
    options: [
      'ignore_lsp_down',
      'fdb_removal_limit',
      'mac_binding_removal_limit',
      'bfd-min-rx',
      'bfd-min-tx',
      'bfd-mult',
    ],
  },
});

const BFD_BY_STRATEGY: Partial<Record<string, Pick<GatewayOptions, 'bfd_min_rx' | 'bfd_min_tx' | 'bfd_mult'>>> = {
  normal: { bfd_min_rx: 1000, bfd_min_tx: 100, bfd_mult: 3 },
  aggressive: { bfd_min_rx: 500, bfd_min_tx: 100, bfd_mult: 3 },
  conservative: { bfd_min_rx: 1000, bfd_min_tx: 100, bfd_mult: 6 },
};

function globalSettings({ config }: Context): Draft {
  const gateways = config.get(GatewayOptions);
  const { ignore_lsp_down, fdb_removal_limit, mac_binding_removal_limit } = config.get(NorthboundGlobalOptions);
  const { bfd_min_rx, bfd_min_tx, bfd_mult } = BFD_BY_STRATEGY[gateways.ha_failover_strategy] ?? gateways;
  return globalRow.row({
    // ovn-bgp-agent compares this with Python's spelling.
    external_ids: { [DISTRIBUTED_KEY]: gateways.enable_distributed_floating_ip ? 'True' : 'False' },
    options: {
      ignore_lsp_down: String(ignore_lsp_down),
      fdb_removal_limit: String(fdb_removal_limit),
      mac_binding_removal_limit: String(mac_binding_removal_limit),
      'bfd-min-rx': String(bfd_min_rx),
      'bfd-min-tx': String(bfd_min_tx),
      'bfd-mult': String(bfd_mult),
    },
  });
}

export const cloud = new Kind<Identified>({
  name: 'cloud',
  source: [CLOUD_ID],
  owns: [globalRow, dropGroup, dropAcl],
  load: () => Promise.resolve([{ id: CLOUD_ID }]),
  desired: (_, context) => [globalSettings(context), ...dropRows()],
});
