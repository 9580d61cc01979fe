import { InvalidArgumentError, Option } from 'commander';

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

/** Against the wrong database, or an empty one, everything in Northbound looks like an orphan. */
export function maxDeletionsFlag(): Option {
  return new Option('--max-deletions <count>', 'change nothing if more objects than this would lose rows')
    .argParser(wholeNumber)
    .default(50);
}

export function newVpnAddressesFlag(): Option {
  return new Option('--allow-new-vpn-addresses', 'migrate although VPN services will get other external addresses');
}
