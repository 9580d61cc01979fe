import { BoolOption, IntOption, ListOption, Section, StringOption } from '@deuteron/platform/runtime';
import { IsByteLength, IsIn, Matches, Max, Min } from 'class-validator';

const ACCOUNT = /^[\w.-]*$/;

@Section('DEFAULT')
export class NovaMetadataOptions {
  @StringOption("The name or address of Nova's metadata service.")
  @Matches(/^(?:[\w.-]+|[\da-f:.]+)$/i, { message: 'must be a host name or an IP address' })
  nova_metadata_host = '127.0.0.1';

  @IntOption("The port of Nova's metadata service.")
  @Min(1)
  @Max(65535)
  nova_metadata_port = 8775;

  @StringOption("How to reach Nova's metadata service.")
  @IsIn(['http', 'https'])
  nova_metadata_protocol = 'http';

  @BoolOption("Accept any certificate from Nova's metadata service.")
  nova_metadata_insecure = false;

  @StringOption("The authorities that may sign the certificate of Nova's metadata service, as a PEM file.")
  auth_ca_cert = '';

  @StringOption("The certificate to show to Nova's metadata service, as a PEM file.")
  nova_client_cert = '';

  @StringOption('The key of nova_client_cert, as a PEM file.')
  nova_client_priv_key = '';

  @StringOption("Signs instance ids. It must equal the option of this name in Nova's [neutron].", { secret: true })
  metadata_proxy_shared_secret = '';
}

@Section('DEFAULT')
export class ProxyOptions {
  @StringOption('The Unix socket on which haproxy hands requests to the agent.')
  @Matches(/^\/[^'$,\p{Cc}]+$/u, { message: "must be an absolute path without ', $ or a comma" })
  @IsByteLength(0, 107, { message: 'must be at most 107 bytes long' })
  metadata_proxy_socket = '$state_path/metadata_proxy';

  @StringOption('Who may use metadata_proxy_socket. "deduce" admits as few as metadata_proxy_user and _group allow.')
  @IsIn(['deduce', 'user', 'group', 'all'])
  metadata_proxy_socket_mode: 'deduce' | 'user' | 'group' | 'all' = 'deduce';

  @StringOption("The name or number of the user that haproxy becomes. By default it stays the agent's.")
  @Matches(ACCOUNT, { message: 'must be a name or a number' })
  metadata_proxy_user = '';

  @StringOption("The name or number of the group that haproxy takes. By default it keeps the agent's.")
  @Matches(ACCOUNT, { message: 'must be a name or a number' })
  metadata_proxy_group = '';

  @IntOption('How many connections may wait on metadata_proxy_socket.')
  @Min(1)
  metadata_backlog = 4096;

  @StringOption("The folder of haproxy's pid files.")
  external_pids = '$state_path/external/pids';
}

@Section('metadata_rate_limiting')
export class RateLimitOptions {
  @BoolOption('Answer 429 to an address that asks for metadata too often.')
  rate_limit_enabled = false;

  @ListOption('The IP versions to limit.')
  @IsIn(['4', '6'], { each: true })
  ip_versions = ['4'];

  @IntOption('The seconds over which base_query_rate_limit is counted.')
  @Min(1)
  base_window_duration = 10;

  @IntOption('The most requests from one address in the base window.')
  @Min(1)
  base_query_rate_limit = 10;

  @IntOption('The seconds over which burst_query_rate_limit is counted.')
  @Min(1)
  burst_window_duration = 10;

  @IntOption('The most requests from one address in the burst window.')
  @Min(1)
  burst_query_rate_limit = 10;
}

@Section('metadata_haproxy')
export class TimeoutOptions {
  @IntOption('Seconds for haproxy to connect to the agent.')
  @Min(1)
  timeout_connect = 30;

  @IntOption('Seconds for which an instance may be silent.')
  @Min(1)
  timeout_client = 32;

  @IntOption('Seconds within which Nova must answer.')
  @Min(1)
  timeout_server = 32;

  @IntOption('Seconds for an instance to send a whole request.')
  @Min(1)
  timeout_http_request = 30;

  @IntOption('Seconds for which an idle connection from an instance is kept.')
  @Min(1)
  timeout_http_keep_alive = 30;
}
