import type { Plugin } from '@deuteron/core/extensions';
import { autoAllocatePlugin } from '@deuteron/plugins/auto-allocate';
import { firewallPlugin } from '@deuteron/plugins/firewall';
import { flavorsPlugin } from '@deuteron/plugins/flavors';
import { logPlugin } from '@deuteron/plugins/log';
import { meteringPlugin } from '@deuteron/plugins/metering';
import { networkIpAvailabilityPlugin } from '@deuteron/plugins/network-ip-availability';
import { networkSegmentRangePlugin } from '@deuteron/plugins/network-segment-range';
import { placementPlugin } from '@deuteron/plugins/placement';
import { portForwardingPlugin } from '@deuteron/plugins/port-forwarding';
import { pvlanPlugin } from '@deuteron/plugins/pvlan';
import { qosPlugin } from '@deuteron/plugins/qos';
import { routerPlugin } from '@deuteron/plugins/router';
import { segmentsPlugin } from '@deuteron/plugins/segments';
import { taasPlugin, tapMirrorPlugin } from '@deuteron/plugins/taas';
import { trunkPlugin } from '@deuteron/plugins/trunk';
import { vpnPlugin } from '@deuteron/plugins/vpn';

/** Every service plugin. Their hooks are called in this order. */
export const PLUGINS: readonly Plugin[] = [
  routerPlugin,
  portForwardingPlugin,
  vpnPlugin,
  qosPlugin,
  trunkPlugin,
  segmentsPlugin,
  logPlugin,
  firewallPlugin,
  pvlanPlugin,
  meteringPlugin,
  taasPlugin,
  tapMirrorPlugin,
  networkSegmentRangePlugin,
  placementPlugin,
  autoAllocatePlugin,
  flavorsPlugin,
  networkIpAvailabilityPlugin,
];
