import { BoolOption, FloatOption, MultiOption, Section, StringOption } from '@deuteron/platform/runtime';
import { IsIn, IsPositive } from 'class-validator';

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

  @FloatOption('Seconds that one request may wait for the servers of http: and https: checks, before it is refused.')
  @IsPositive()
  remote_timeout = 60;

  @StringOption('How an http: or https: check sends its question.')
  @IsIn(['application/x-www-form-urlencoded', 'application/json'])
  remote_content_type = 'application/x-www-form-urlencoded';

  @BoolOption("Verify the server's certificate in an https: check.")
  remote_ssl_verify_server_crt = false;

  @StringOption("PEM file with the authorities for that, in place of the system's.")
  remote_ssl_ca_crt_file = '';

  @StringOption('PEM file with the certificate to present in an https: check.')
  remote_ssl_client_crt_file = '';

  @StringOption('PEM file with the key of that certificate.')
  remote_ssl_client_key_file = '';
}
