/** Six, three or two groups with one kind of separator, or none. A group may lack its leading zeros. */
const NOTATIONS = [
  /^[\da-f]{1,2}([:-])(?:[\da-f]{1,2}\1){4}[\da-f]{1,2}$/i,
  /^[\da-f]{1,4}([:.-])[\da-f]{1,4}\1[\da-f]{1,4}$/i,
  /^[\da-f]{5,6}[:-][\da-f]{5,6}$/i,
  /^[\da-f]{11,12}$/i,
];

/** A MAC address in any notation that Neutron reads, in lower case with colons. */
export function canonicalMac(text: string): string | undefined {
  if (!NOTATIONS.some((notation) => notation.test(text))) return undefined;
  const groups = text.toLowerCase().split(/[:.-]/);
  const digits = groups.map((group) => group.padStart(12 / groups.length, '0')).join('');
  return digits.replaceAll(/..(?!$)/g, '$&:');
}
