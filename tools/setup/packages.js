// The Debian packages that the project needs. `npm start`, `npm test` and CI install those that are missing.

export const CLOUD_PACKAGES = ['mariadb-server', 'rabbitmq-server', 'ovn-central', 'ovn-host', 'openvswitch-switch'];

export const TEST_PACKAGES = [
  ...CLOUD_PACKAGES,
  // Runs the lines that `npm start` prints.
  'curl',
  // A real peer on the bus.
  'python3-oslo.messaging',
  // Makes certificates.
  'openssl',
];
