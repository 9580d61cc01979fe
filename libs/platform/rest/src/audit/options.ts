import { BoolOption, ListOption, Section, StringOption } from '@deuteron/platform/runtime';
import { IsIn } from 'class-validator';

@Section('deuteron')
export class AuditSwitch {
  @BoolOption('Send CADF audit events. The audit filter in api-paste.ini turns this on.')
  audit_requests = false;
}

/** The audit filter's own options in api-paste.ini override these. */
@Section('audit_middleware_notifications')
export class AuditOptions {
  @BoolOption('Send audit events as notifications. Otherwise they are logged.')
  use_oslo_messaging = true;

  @StringOption('Where audit events go: messagingv2, messaging, log or noop. By default, where notifications go.')
  @IsIn(['messagingv2', 'messaging', 'log', 'noop', ''])
  driver?: string;

  @ListOption('The topics of audit events, if not those of notifications.')
  topics: string[] = [];

  @StringOption('The brokers for audit events, if not those of notifications.', { secret: true })
  transport_url?: string;

  @StringOption(
    "The map from paths to CADF's actions and types, in pycadf's format. Without it, the API's own names are used.",
  )
  audit_map_file?: string;

  @ListOption('HTTP methods that are not audited.')
  ignore_req_list: string[] = [];

  @ListOption('Paths that are not audited, with or without /v2.0.')
  ignore_path_list: string[] = [];

  @StringOption("The id and the name of each audit event's target.")
  service_name = 'neutron';
}
