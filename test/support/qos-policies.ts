/** A policy of the owner's project, with rules by type: `{ bandwidth_limit: [{ max_kbps: 1 }] }`. */
export async function policyWith(cloud, owner, rules = {}, attributes = {}) {
  const { qosPolicies } = cloud.admin();
  const policy = await qosPolicies.create({ project_id: owner.projectId, ...attributes });
  for (const [type, bodies] of Object.entries(rules)) {
    await qosPolicies.nested(policy, `${type}_rules`).createMany([bodies].flat());
  }
  return qosPolicies.show(policy);
}
