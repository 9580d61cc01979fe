import { IntOption, Section, StringOption } from '@deuteron/platform/runtime';
import { IsIn, Max } from 'class-validator';
import { LimitOption, Limits } from './limits.js';

export const LARGEST_LIMIT = 2 ** 31 - 1;
export const NULL_DRIVER = 'neutron.db.quota.driver_null.DbQuotaDriverNull';
const DEFAULT_DRIVER = 'neutron.db.quota.driver_nolock.DbQuotaNoLockDriver';

/** The limits of a project that has none of its own. A negative one means unlimited. */
@Section('quotas')
export class QuotaOptions {
  @StringOption('The null driver turns quotas off. The other two behave alike.')
  @IsIn([DEFAULT_DRIVER, 'neutron.db.quota.driver.DbQuotaDriver', NULL_DRIVER])
  quota_driver = DEFAULT_DRIVER;

  @IntOption('The limit for subnet pools, trunks and each kind of VPN object. In any quota, -1 means unlimited.')
  @Max(LARGEST_LIMIT)
  default_quota = -1;
  @IntOption('Networks in a project.') @Max(LARGEST_LIMIT) quota_network = 100;
  @IntOption('Subnets in a project.') @Max(LARGEST_LIMIT) quota_subnet = 100;
  @IntOption('Ports in a project, those that the server makes included.') @Max(LARGEST_LIMIT) quota_port = 500;
  @IntOption('Security groups in a project.') @Max(LARGEST_LIMIT) quota_security_group = 10;
  @IntOption("Security group rules in a project, a new group's first ones included.")
  @Max(LARGEST_LIMIT)
  quota_security_group_rule = 100;
  @IntOption('RBAC policies in a project, of all types together.') @Max(LARGEST_LIMIT) quota_rbac_policy = 10;
}

@Section('deuteron')
export class ObjectLimits extends Limits {
  @LimitOption('objects of one kind in a project that has no quota for that kind')
  max_objects_without_quota = 2000;
}
