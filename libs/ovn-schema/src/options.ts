import { ENDPOINT } from '@deuteron/platform/ovsdb';
import { FloatOption, IntOption, ListOption, Section, StringOption } from '@deuteron/platform/runtime';
import { ArrayNotEmpty, Matches, Min } from 'class-validator';

const ENDPOINTS = { each: true, message: 'each entry must be tcp:HOST:PORT, ssl:HOST:PORT or unix:PATH' };

@Section('ovn')
export class OvnConnectionOptions {
  @ListOption('The Northbound database: one endpoint, or every member of its cluster.')
  @ArrayNotEmpty()
  @Matches(ENDPOINT, ENDPOINTS)
  ovn_nb_connection = ['tcp:127.0.0.1:6641'];

  @StringOption('PEM file with the private key for ssl connections to Northbound.')
  ovn_nb_private_key = '';

  @StringOption('PEM file with the certificate of ovn_nb_private_key.')
  ovn_nb_certificate = '';

  @StringOption('PEM file with the CA certificate that Northbound servers must be signed by.')
  ovn_nb_ca_cert = '';

  @ListOption('The Southbound database: one endpoint, or every member of its cluster.')
  @ArrayNotEmpty()
  @Matches(ENDPOINT, ENDPOINTS)
  ovn_sb_connection = ['tcp:127.0.0.1:6642'];

  @StringOption('PEM file with the private key for ssl connections to Southbound.')
  ovn_sb_private_key = '';

  @StringOption('PEM file with the certificate of ovn_sb_private_key.')
  ovn_sb_certificate = '';

  @StringOption('PEM file with the CA certificate that Southbound servers must be signed by.')
  ovn_sb_ca_cert = '';

  @IntOption('Seconds that a responsive server may take over one transaction.')
  @Min(1)
  ovsdb_connection_timeout = 180;
}

@Section('deuteron')
export class OvsdbLivenessOptions {
  @FloatOption(
    'Seconds of silence, despite a probe, after which an OVSDB server counts as gone; or twice as long as it took to prepare the first snapshot, if that is more. Raise it if ovsdb-server stalls for longer while it compacts.',
  )
  @Min(0.5)
  ovsdb_silence_timeout = 4;
}
