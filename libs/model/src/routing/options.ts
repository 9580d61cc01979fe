import { BoolOption, Section } from '@deuteron/platform/runtime';

@Section('DEFAULT')
export class DefaultRouteOptions {
  @BoolOption('Give a new router a default route through each of its gateways.')
  enable_default_route_ecmp = false;

  @BoolOption('Watch the default routes of a new router with BFD.')
  enable_default_route_bfd = false;
}
