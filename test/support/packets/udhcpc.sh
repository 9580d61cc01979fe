#!/bin/sh
# Applies a DHCP lease to the network namespace alone. The system's own script would also rewrite the host's /etc.
[ "$1" = bound ] || exit 0
ip link set "$interface" mtu "$mtu"
ip address replace "$ip/$mask" dev "$interface"
[ -z "$router" ] || ip route replace default via "$router"
set -- $staticroutes
while [ $# -gt 0 ]; do
  ip route replace "$1" via "$2" dev "$interface"
  shift 2
done
