import { eventually, type Fabric } from '@deuteron/testing';

export const OFFICE = {
  address: '203.0.113.20',
  id: 'office.example',
  cidrs: ['172.16.1.0/24', '172.16.2.0/24'],
  servers: ['172.16.1.1', '172.16.2.1'],
};

const PLUGINS = 'random nonce openssl aes sha1 sha2 hmac kdf gmp kernel-libipsec kernel-netlink socket-default vici';

/** A strongSwan outside the cloud, configured as its administrator would to match the API's default policies. */
export async function startOffice(fabric: Fabric, { gateway, cidr, key }: Record<string, string>) {
  const children = OFFICE.cidrs.map(
    (own, index) => `net${index} {
      local_ts = ${own}
      remote_ts = ${cidr}
      esp_proposals = aes128-sha256-modp1536
    }`,
  );
  const configuration = `
    connections {
      cloud {
        version = 1
        remote_addrs = ${gateway}
        proposals = aes128-sha256-modp1536
        local {
          auth = psk
          id = ${OFFICE.id}
        }
        remote {
          auth = psk
          id = ${gateway}
        }
        children {
          ${children.join('\n')}
        }
      }
    }
    secrets {
      ike-cloud {
        secret = "${key}"
      }
    }
  `;
  const office = await fabric.neighbour('office', OFFICE.address);
  await office.ip(...OFFICE.servers.map((address) => `address add ${address}/32 dev lo`));
  await office.pipe(`charon {\nload = ${PLUGINS}\n}\n`, 'tee', '/run/charon.conf');
  await office.pipe(configuration, 'tee', '/run/swanctl.conf');
  await office.daemon('charon', ['env', 'STRONGSWAN_CONF=/run/charon.conf', '/usr/lib/ipsec/charon']);
  await eventually(() => office.run('swanctl', '--load-all', '--file', '/run/swanctl.conf'));
  await office.listen(80);
  return office;
}
