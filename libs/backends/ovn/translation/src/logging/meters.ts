/** The rate limits of logged packets, under the one key `logging:all`. They exist for as long as any log does. */
import { Kind, Rows, type Context, type Draft, type Identified } from '@deuteron/backends/ovn/engine';
import { LOGGING_ID, selectFrom } from '@deuteron/model';
import { ExternalId } from '@deuteron/ovn-schema';
import { IntOption, Section, StringOption } from '@deuteron/platform/runtime';
import { Min } from 'class-validator';

const METER_OWNER = 'logging-plugin';

@Section('network_log')
export class NetworkLogOptions {
  @IntOption('Packets that one rule may log each second; half of it in a stateless group.')
  @Min(100)
  rate_limit = 100;

  @IntOption('Packets that one rule may log in a burst; half of it in a stateless group.')
  @Min(25)
  burst_limit = 25;

  @StringOption('Under OVN, the name of the meter. By default, acl_log_meter.')
  local_output_log_base = '';
}

const meter = new Rows('Meter', {
  owner: (row) => (row.external_ids[ExternalId.deviceOwner] === METER_OWNER ? LOGGING_ID : undefined),
  identifiedBy: ['name'],
  columns: ['unit', 'fair'],
  mapKeys: { external_ids: [ExternalId.deviceOwner] },
});
const meterBands = meter.holder('bands');

const band = new Rows('Meter_Band', {
  nested: () => true,
  heldBy: [meterBands],
  columns: ['action', 'rate', 'burst_size'],
});

export function meterName({ config }: Context, stateful: boolean): string {
  return (config.get(NetworkLogOptions).local_output_log_base || 'acl_log_meter') + (stateful ? '' : '_stateless');
}

/** A stateless group needs a rule for each direction of a flow, so each gets half of the rate. */
function meterRows(context: Context, stateful: boolean): Draft[] {
  const { rate_limit, burst_limit } = context.config.get(NetworkLogOptions);
  const share = (limit: number) => (stateful ? limit : Math.floor(limit / 2));
  const name = meterName(context, stateful);
  return [
    meter.row({ name, unit: 'pktps', fair: true, external_ids: { [ExternalId.deviceOwner]: METER_OWNER } }),
    band.row(
      { action: 'drop', rate: share(rate_limit), burst_size: share(burst_limit) },
      meterBands.of(LOGGING_ID, name),
    ),
  ];
}

export const logging = new Kind<Identified>({
  name: 'logging',
  source: [LOGGING_ID],
  owns: [meter, band],
  // Without a log the meters are orphans, so they go with the deletion of the last log and not for an empty database.
  load: async (session) => ((await session.row(selectFrom('logs').select('id').limit(1))) ? [{ id: LOGGING_ID }] : []),
  desired: (_, context) => [...meterRows(context, true), ...meterRows(context, false)],
});
