import { userInfo } from 'node:os';
import type { Cloud } from '../cloud/cloud.ts';
import { DEUTERON } from '../cloud/workspace.ts';

const quoted = (text: string) => (/^[\w/.:-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

/** What a newcomer sees: the API's URL, and lines to paste into a shell. */
export function tour(cloud: Cloud): string {
  const { url } = cloud.service('api-gateway');
  const compute1 = quoted(cloud.host('compute1').remote);
  // The host's own Node may be too old for the command, so the one that runs this script is named.
  const deuteron = [process.execPath, DEUTERON, '--config-file', cloud.configFile].map(quoted).join(' ');
  return `${url}

Deuteron is serving the Neutron API there, with no authentication, over MariaDB, RabbitMQ and OVN with two chassis.
In another terminal, create a port, plug it as Nova would, and watch it turn ACTIVE:

  API=${url}/v2.0
  create() { curl -fsS $API/$1s --json "{\\"$1\\": {$2}}" | node -p "JSON.parse(fs.readFileSync(0)).$1.id"; }
  NET=$(create network '"name": "web"')
  create subnet '"network_id": "'$NET'", "ip_version": 4, "cidr": "10.0.0.0/24"'
  PORT=$(create port '"network_id": "'$NET'", "device_owner": "compute:nova", "binding:host_id": "compute1"')
  TAP=tap$(echo $PORT | cut -c-11)
  ovs-vsctl --db=${compute1} add-port br-int $TAP -- set Interface $TAP external_ids:iface-id=$PORT
  for try in $(seq 30); do curl -s "$API/ports/$PORT?fields=status" | grep ACTIVE && break; sleep 1; done

Ask how the cloud is, and why a port is down. neutron.conf is private, so do this as ${userInfo().username}:

  deuteron() { ${deuteron} "$@"; }
  deuteron status
  create port '"network_id": "'$NET'", "name": "web-3", "binding:host_id": "compute1.example.org"'
  deuteron explain port web-3

Look at it with the OpenStack client (Debian's python3-openstackclient), and in OVN:

  openstack --os-auth-type none --os-endpoint ${url} port list
  ovn-nbctl --db=${cloud.ovn.northbound.remote} show

Data, neutron.conf and logs are in ${cloud.folder}. Ctrl-C stops everything, and the next start finds the data.`;
}
