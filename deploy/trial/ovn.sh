#!/bin/bash
# One part of the trial cloud's OVN: northbound, southbound, northd or chassis. It ends when any of its daemons does.
set -euo pipefail
data=/var/lib/neutron

database() {
  local file=$data/$1.db schema=$2 remote=$3
  [ -e "$file" ] || ovsdb-tool create "$file" "$schema"
  exec ovsdb-server "$file" "--remote=$remote"
}

# Its datapath is a dummy, so it needs no privilege: it claims ports, and sends no packet.
chassis() {
  local number=$1
  database switch /usr/share/openvswitch/vswitch.ovsschema punix:db.sock &
  ovs-vsctl --retry --timeout=30 --no-wait init -- --may-exist add-br br-ex -- set Open_vSwitch . \
    "external_ids:system-id=compute$number" \
    "external_ids:hostname=compute$number" \
    "external_ids:ovn-encap-ip=192.0.2.$number" \
    external_ids:ovn-encap-type=geneve \
    external_ids:ovn-remote=tcp:southbound:6642 \
    external_ids:ovn-bridge-mappings=public:br-ex \
    external_ids:ovn-cms-options=enable-chassis-as-gw
  ovs-vswitchd --enable-dummy=override --disable-system --disable-system-route &
  ovn-controller &
  wait -n
}

case ${1-} in
northbound) database northbound /usr/share/ovn/ovn-nb.ovsschema ptcp:6641 ;;
southbound) database southbound /usr/share/ovn/ovn-sb.ovsschema ptcp:6642 ;;
northd) exec ovn-northd --ovnnb-db=tcp:northbound:6641 --ovnsb-db=tcp:southbound:6642 ;;
chassis) chassis "$2" ;;
*) echo 'Usage: trial-ovn northbound | southbound | northd | chassis NUMBER' >&2 && exit 2 ;;
esac
