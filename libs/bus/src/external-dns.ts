import { Destination } from '@deuteron/platform/database';
import { Section, StringOption } from '@deuteron/platform/runtime';
import { IsIn } from 'class-validator';

@Section('DEFAULT')
export class ExternalDnsOptions {
  @StringOption('The service in which ports and floating IPs are published by name: designate, or none.')
  @IsIn(['designate', ''])
  external_dns_driver = '';
}

/** A name's addresses go from `before` to `after`. Making the change twice does no harm. */
export interface RecordChange {
  /** The project on whose account the zone is written. */
  project_id: string;
  /** The caller's project, whose zones are used if `project_id` has none of that name. */
  caller_project_id?: string;
  /** What has the name, as `port <id>` or `floating IP <id>`. A record set that is made for it says so. */
  holder?: string;
  /** An administrator asked, so the addresses that go are taken from the zone whoever owns it. */
  by_admin?: boolean;
  /** This and `fqdn` end with a dot. */
  zone: string;
  fqdn: string;
  before: string[];
  after: string[];
}

export const DESIGNATE = new Destination<RecordChange>('designate');
