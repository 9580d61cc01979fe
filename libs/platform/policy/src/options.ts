import { BoolOption, MultiOption, Section, StringOption } from '@deuteron/platform/runtime';

@Section('oslo_policy')
export class PolicyOptions {
  @StringOption('YAML or JSON file of rules that replace the defaults. A relative path is beside the configuration.')
  policy_file = 'policy.yaml';

  @MultiOption('Folders whose files replace further rules, in the order of their names.')
  policy_dirs = ['policy.d'];

  @StringOption('The rule that stands in for one that is not defined.')
  policy_default_rule = 'default';

  @BoolOption(
    'When false, the defaults from before the reader, member and manager roles grant access too, and administrators pass every rule.',
  )
  enforce_new_defaults = true;

  @BoolOption('Has no effect: the scope of a token is always enforced.')
  enforce_scope = true;
}
