import { BoolOption, IntOption, ListOption, Section, StringOption } from '@deuteron/platform/runtime';
import { Matches, Max, Min } from 'class-validator';

@Section('DEFAULT')
export class ApiOptions {
  @StringOption('The address that the API listens on.')
  bind_host = '0.0.0.0';

  @IntOption('The port that the API listens on.')
  @Min(0)
  @Max(65535)
  bind_port = 9696;

  @BoolOption('Whether one request may create several objects.')
  allow_bulk = true;

  @StringOption('The most items that a list returns at a time; -1 or "infinite" for no limit.')
  @Matches(/^(-?\d+|infinite)$/i, { message: 'must be a number or "infinite"' })
  pagination_max_limit = '-1';

  @BoolOption('Whether an unknown filter is refused instead of ignored.')
  filter_validation = true;

  @StringOption('The scheme and host to put in links, instead of those of the request.')
  network_link_prefix?: string;
}

/** How much a project may hold of the requests, and of the large bodies, that the others leave room for. */
export const PROJECT_PORTION = 0.75;

@Section('deuteron')
export class ApiLimits {
  @IntOption(
    'The largest request body, in bytes; a larger one gets 413. The bodies over 16 KiB that a gateway holds may add up ' +
      'to 16 times this, of which a project may hold three quarters of what others leave. Further ones get 503.',
  )
  @Min(1024)
  max_body_bytes = 2 * 1024 * 1024;

  @IntOption('How deeply the JSON of a request may nest.')
  @Min(8)
  max_body_depth = 32;

  @IntOption('The most objects that one request may create.')
  @Min(1)
  max_bulk_size = 1000;

  @IntOption('Seconds that a client may take to send its request.')
  @Min(1)
  request_timeout = 10;

  @IntOption(
    'Seconds after which a client that does not read its answer is cut off. Keep it above the longest request.',
  )
  @Min(1)
  stalled_client_timeout = 60;

  @IntOption('Connections that a gateway keeps open. Further ones are closed at once.')
  @Min(1)
  max_connections = 10_000;

  @IntOption(
    'Requests that a gateway works on at once. A project may hold three quarters of what others leave. Further ones get 503 with Retry-After.',
  )
  @Min(1)
  max_concurrent_requests = 256;
}

@Section('oslo_middleware')
export class ProxyOptions {
  @BoolOption('Whether links follow the Forwarded and X-Forwarded-* headers of a proxy.')
  enable_proxy_headers_parsing = false;
}

@Section('oslo_middleware')
export class SizeLimitOptions {
  @IntOption(
    'A lower limit than [deuteron] max_body_bytes, in bytes. If there is an api-paste.ini, it needs the sizelimit filter.',
  )
  max_request_body_size?: number;
}

@Section('healthcheck')
export class HealthcheckOptions {
  @StringOption('While this file exists, /healthcheck answers 503, which drains the gateway from a load balancer.')
  disable_by_file_path = '/var/lib/neutron/healthcheck_disable';

  @ListOption('The same for the gateway on one port, as port:path pairs.')
  @Matches(/^\d+:./, { each: true, message: 'must be port:path pairs' })
  disable_by_file_paths: string[] = [];

  @ListOption('While one of these files is missing, /healthcheck answers 503.')
  enable_by_file_paths: string[] = [];

  @ListOption('The networks whose addresses may ask for /healthcheck. By default, all.')
  allowed_source_ranges: string[] = [];

  @BoolOption('Hide /healthcheck from requests that came through a proxy.')
  ignore_proxied_requests = false;
}

const IDENTITY_HEADERS = ['X-Auth-Token', 'X-OpenStack-Request-ID'];

@Section('cors')
export class CorsOptions {
  @ListOption('Origins whose pages may call the API, such as https://horizon.example.com.')
  allowed_origin: string[] = [];

  @BoolOption("Whether the pages of allowed_origin may send the user's credentials.")
  allow_credentials = true;

  @ListOption('Response headers that the pages of allowed_origin may read.')
  expose_headers = [...IDENTITY_HEADERS, 'X-Subject-Token', 'X-Service-Token', 'OpenStack-Volume-microversion'];

  @IntOption('Seconds for which a browser may remember a preflight answer.')
  max_age = 3600;

  @ListOption('Methods that the pages of allowed_origin may use.')
  allow_methods = ['GET', 'PUT', 'POST', 'DELETE', 'PATCH'];

  @ListOption('Request headers that the pages of allowed_origin may send.')
  allow_headers = [
    ...IDENTITY_HEADERS,
    'X-Identity-Status',
    'X-Roles',
    'X-Service-Catalog',
    'X-User-Id',
    'X-Tenant-Id',
  ];
}
