import { join, resolve } from 'node:path';
import {
  BoolOption,
  type Config,
  DefaultOptions,
  IntOption,
  MultiOption,
  Section,
  StartupError,
  StringOption,
} from '@deuteron/platform/runtime';
import { ArrayMaxSize, IsIn, Min } from 'class-validator';

const DRIVERS = 'neutron_vpnaas.services.vpn.device_drivers.ovn_ipsec';
const STRONGSWAN = `${DRIVERS}.OvnStrongSwanDriver`;
const LIBRESWAN = `${DRIVERS}.OvnLibreSwanDriver`;

/** What a Unix socket's path of 107 bytes leaves beside `/<router id>/run/charon.vici`. */
const MAX_FOLDER_BYTES = 54;

@Section('vpnagent')
export class VpnAgentOptions {
  @MultiOption('The IKE daemon to drive, by the name of its driver in neutron-vpnaas.')
  @ArrayMaxSize(1)
  @IsIn([STRONGSWAN, LIBRESWAN], { each: true })
  vpn_device_driver = [STRONGSWAN];
}

@Section('ipsec')
export class IpsecOptions {
  @StringOption(
    "Holds a folder for each router's IKE daemon. By default, ipsec in state_path. At most 54 bytes, since it holds sockets.",
  )
  config_base_dir?: string;

  @IntOption('Seconds between full comparisons with the server and the daemons. Changes are noticed at once.')
  @Min(1)
  ipsec_status_check_interval = 60;

  @BoolOption("Copy what the IKE daemons log into the agent's log.")
  enable_detailed_logging = false;
}

@Section('deuteron')
export class IkeDaemonOptions {
  @StringOption("The folder of strongSwan's charon.")
  strongswan_programs = '/usr/lib/ipsec';

  @StringOption("The folder of Libreswan's pluto, whack and addconn.")
  libreswan_programs = '/usr/libexec/ipsec';

  @BoolOption(
    "Let strongSwan's kernel-libipsec encrypt, for a kernel without ESP. It has neither AH nor transport mode.",
  )
  ipsec_in_userspace = false;
}

export interface Settings {
  readonly daemon: 'strongswan' | 'libreswan';
  readonly programs: string;
  readonly inUserspace: boolean;
  readonly folder: string;
  readonly intervalMs: number;
  readonly daemonLogLevel: 'info' | 'debug';
}

export function settingsFrom(config: Config): Settings {
  const ipsec = config.get(IpsecOptions);
  const own = config.get(IkeDaemonOptions);
  const daemon = config.get(VpnAgentOptions).vpn_device_driver.includes(LIBRESWAN) ? 'libreswan' : 'strongswan';
  const folder = resolve(ipsec.config_base_dir ?? join(config.get(DefaultOptions).state_path, 'ipsec'));
  if (Buffer.byteLength(folder) > MAX_FOLDER_BYTES) {
    throw new StartupError(
      `${folder} is too long a path for the daemons' sockets. Set [ipsec] config_base_dir to at most ${MAX_FOLDER_BYTES} bytes.`,
    );
  }
  if (own.ipsec_in_userspace && daemon === 'libreswan') {
    throw new StartupError(
      '[deuteron] ipsec_in_userspace needs strongSwan, but [vpnagent] vpn_device_driver is Libreswan.',
    );
  }
  return {
    daemon,
    programs: own[`${daemon}_programs`],
    inUserspace: own.ipsec_in_userspace,
    folder,
    intervalMs: ipsec.ipsec_status_check_interval * 1000,
    daemonLogLevel: ipsec.enable_detailed_logging ? 'info' : 'debug',
  };
}
