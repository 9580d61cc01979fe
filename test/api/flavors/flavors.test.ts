import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();
const admin = api.admin();

const OVN_DRIVER = 'neutron.services.ovn_l3.service_providers.ovn.OvnDriver';

it('lists the provider of each service', async () => {
  expect(await api.reader('rita').collection('service-providers').list()).toEqual([
    { service_type: 'FIREWALL_V2', name: 'fwaas_db', default: true },
    { service_type: 'L3_ROUTER_NAT', name: 'ovn', default: true },
    { service_type: 'VPN', name: 'strongswan', default: true },
  ]);
});

it('gives a flavor a profile, which then stays as it is', async () => {
  const flavor = await admin.flavors.create({ name: 'plain', service_type: 'L3_ROUTER_NAT' });
  const profile = await admin.serviceProfiles.create({ driver: OVN_DRIVER });
  const profiles = admin.flavors.nested(flavor, 'service_profiles');

  await profiles.create({ id: profile.id });

  expect(await api.member('alice').flavors.show(flavor)).toEqual({ ...flavor, service_profiles: [profile.id] });
  await expect(profiles.create({ id: profile.id })).rejects.toFailWith(409, 'FlavorServiceProfileBindingExists');
  await expect(admin.serviceProfiles.update(profile, { enabled: false })).rejects.toFailWith(
    409,
    'ServiceProfileInUse',
  );
  await expect(admin.serviceProfiles.delete(profile)).rejects.toFailWith(409, 'ServiceProfileInUse', flavor.id);

  await profiles.delete(profile);
  await expect(profiles.show(profile)).rejects.toFailWith(404, 'FlavorServiceProfileBindingNotFound');
  await admin.serviceProfiles.delete(profile);
  await admin.flavors.delete(flavor);
});

it("makes a router only of a flavor that leads to OVN, and keeps the flavor for the router's life", async () => {
  const { routers } = api.member('alice');
  const profile = await admin.serviceProfiles.create({ driver: OVN_DRIVER });
  const usable = { service_type: 'L3_ROUTER_NAT', service_profiles: [profile.id] };
  const [flavor, disabled, empty, forVpn] = await admin.flavors.createMany([
    usable,
    { ...usable, enabled: false },
    { ...usable, service_profiles: [] },
    { ...usable, service_type: 'VPN' },
  ]);

  await expect(routers.create({ flavor_id: disabled.id })).rejects.toFailWith(503, 'FlavorDisabled');
  await expect(routers.create({ flavor_id: empty.id })).rejects.toFailWith(404, 'FlavorServiceProfileBindingNotFound');
  await expect(routers.create({ flavor_id: forVpn.id })).rejects.toFailWith(400, 'InvalidServiceType');
  const router = await routers.create({ flavor_id: flavor.id });

  await expect(admin.flavors.delete(flavor)).rejects.toFailWith(409, 'FlavorInUse', router.id);
});

it('refuses flavors and profiles that lead nowhere, and members who would make them', async () => {
  const { flavors, serviceProfiles } = admin;

  await expect(flavors.create({ service_type: 'LOADBALANCER' })).rejects.toFailWith(400, 'InvalidServiceType');
  await expect(serviceProfiles.create({})).rejects.toFailWith(400, 'ServiceProfileEmpty');
  await expect(serviceProfiles.create({ driver: 'acme.Driver' })).rejects.toFailWith(
    404,
    'ServiceProfileDriverNotFound',
  );
  await expect(api.member('alice').flavors.create({ service_type: 'VPN' })).rejects.toHaveStatus(403);
});
