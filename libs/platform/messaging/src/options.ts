import {
  BoolOption,
  IntOption,
  ListOption,
  MultiOption,
  Section,
  StringOption,
  TLS_VERSION,
  TLS_VERSION_RULE,
} from '@deuteron/platform/runtime';
import { IsIn, Matches, Min } from 'class-validator';

@Section('DEFAULT')
export class BusOptions {
  @StringOption('The brokers, as rabbit://user:password@host:port[,...]/virtual_host.', { secret: true })
  transport_url = 'rabbit://';

  @StringOption('The exchange that carries requests and notifications.')
  control_exchange = 'neutron';

  @IntOption('Seconds to wait for the reply to a call that sets no deadline of its own.')
  @Min(1)
  rpc_response_timeout = 60;
}

/** The query of a transport URL overrides these, for that URL's brokers. */
@Section('oslo_messaging_rabbit')
export class RabbitOptions {
  @BoolOption('Connect over TLS.', { formerly: ['oslo_messaging_rabbit.rabbit_use_ssl'] })
  ssl = false;

  @StringOption("The authorities that may sign a broker's certificate; the system's if empty.", {
    formerly: ['oslo_messaging_rabbit.kombu_ssl_ca_certs'],
  })
  ssl_ca_file = '';

  @StringOption('The certificate to show to the broker.', { formerly: ['oslo_messaging_rabbit.kombu_ssl_certfile'] })
  ssl_cert_file = '';

  @StringOption('The key of ssl_cert_file.', { formerly: ['oslo_messaging_rabbit.kombu_ssl_keyfile'] })
  ssl_key_file = '';

  @StringOption('The oldest version of TLS to accept: TLSv1_2, which is also the least, or TLSv1_3.', {
    formerly: ['oslo_messaging_rabbit.kombu_ssl_version'],
  })
  @Matches(TLS_VERSION, { message: TLS_VERSION_RULE })
  ssl_version = '';

  @BoolOption("Require a broker's certificate to carry the name in the transport URL.")
  ssl_enforce_hostname_verification = true;

  @StringOption('How to sign in: with a password (PLAIN, AMQPLAIN) or with the certificate (EXTERNAL).')
  @IsIn(['PLAIN', 'AMQPLAIN', 'EXTERNAL'])
  rabbit_login_method = 'AMQPLAIN';

  @IntOption('Seconds of silence after which a broker counts as dead; 0 turns heartbeats off.')
  @Min(0)
  heartbeat_timeout_threshold = 60;

  @BoolOption('Declare exchanges and queues that outlive a restart of the broker.')
  amqp_durable_queues = false;

  @BoolOption('Have the broker delete exchanges and queues that lose their last user.')
  amqp_auto_delete = false;

  @BoolOption('Mark queues as mirrored.')
  rabbit_ha_queues = false;

  @BoolOption('Declare the queues of topics and notifications as quorum queues.')
  rabbit_quorum_queue = false;

  @BoolOption('Declare fanout queues as quorum queues.')
  rabbit_transient_quorum_queue = false;

  @BoolOption('Read fanouts from one stream per topic.')
  rabbit_stream_fanout = false;

  @IntOption('Deliveries after which a quorum queue drops a message; 0 leaves it to the broker.')
  @Min(0)
  rabbit_quorum_delivery_limit = 0;

  @IntOption('Messages that a quorum queue keeps in memory; 0 for no limit.')
  @Min(0)
  rabbit_quorum_max_memory_length = 0;

  @IntOption('Bytes that a quorum queue keeps in memory; 0 for no limit.')
  @Min(0)
  rabbit_quorum_max_memory_bytes = 0;

  @IntOption('Seconds for which a fanout queue outlives its reader; 0 deletes it at once.')
  @Min(0)
  rabbit_transient_queues_ttl = 1800;

  @IntOption('Requests that a server fetches ahead per queue; 0 means 1024. It does not limit how many run at once.')
  @Min(0)
  rabbit_qos_prefetch_count = 0;
}

@Section('oslo_messaging_notifications')
export class NotificationOptions {
  @MultiOption('Where notifications go: messagingv2, messaging, log or noop. May be repeated.', {
    formerly: ['DEFAULT.notification_driver'],
  })
  @IsIn(['messagingv2', 'messaging', 'log', 'noop'], { each: true })
  driver: string[] = [];

  @StringOption('The brokers for notifications, if not those of [DEFAULT] transport_url.', {
    secret: true,
    formerly: ['DEFAULT.notification_transport_url'],
  })
  transport_url?: string;

  @ListOption('The topics that each get a copy of every notification.', { formerly: ['DEFAULT.notification_topics'] })
  topics = ['notifications'];
}
