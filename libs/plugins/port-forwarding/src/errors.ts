import { apiError, notFound } from '@deuteron/platform/rest';

export const PortForwardingNotFound = notFound('PortForwardingNotFound', 'Port forwarding');

export const FipInUseByPortForwarding = apiError(
  409,
  'FipInUseByPortForwarding',
  (id: string) => `Floating IP ${id} has port forwardings: delete them first.`,
);

export const PortHasPortForwarding = apiError(
  400,
  'PortHasPortForwarding',
  (port: string) => `Port ${port} is the target of port forwardings, so it cannot have a distributed floating IP too.`,
);

export const PortHasBindingFloatingIP = apiError(
  409,
  'PortHasBindingFloatingIP',
  (port: string, floatingIps: string) => `Nothing can be forwarded to port ${port}, because it has ${floatingIps}.`,
);
