// The packages that the project needs, from Debian unless it says otherwise. `npm start`, `npm test` and CI install
// those that are missing.

export const CLOUD_PACKAGES = ['mariadb-server', 'rabbitmq-server', 'ovn-central', 'ovn-host', 'openvswitch-switch'];

export const TEST_PACKAGES = [
  ...CLOUD_PACKAGES,
  // Runs the lines that `npm start` prints.
  'curl',
  // A real peer on the bus.
  'python3-oslo.messaging',
  // Runs the chart's pods, and checks the systemd units.
  ...['bubblewrap', 'systemd'],
  // Makes certificates.
  'openssl',
  // Wire network namespaces, and send packets between them.
  ...['iproute2', 'procps', 'ethtool', 'busybox', 'socat'],
  // Serve metadata, ask for it, and take a DHCPv6 lease.
  ...['haproxy', 'isc-dhcp-client'],
  // strongSwan, with every algorithm and with ESP in user space.
  ...['strongswan-charon', 'strongswan-swanctl', 'libcharon-extra-plugins'],
  ...['libstrongswan-standard-plugins', 'libstrongswan-extra-plugins'],
  // What Libreswan needs.
  ...['libnss3-tools', 'libldns3', 'libunbound8', 'libcurl3-nss', 'libevent-pthreads-2.1-7'],
];

/** These conflict with installed ones, so each is only unpacked, into `.state/packages/<name>`. */
export const UNPACKED_TEST_PACKAGES = ['libreswan', 'prometheus'];

/** From conda-forge, as `name=version`. They are self-contained programs, so what they depend on is not installed. */
export const CONDA_TEST_PACKAGES = [
  // Install the chart on a real API server.
  ...['kubernetes-helm=4.2', 'kubernetes-server=1.34', 'etcd=3.4'],
  // Checks the Compose file.
  'docker-compose=5.5',
];
