import { anyCase, Invalid, quoted, refine, text, type Type } from '@deuteron/platform/rest';

/** A domain may hold a keyword, such as `<project_id>`, in place of a label. */
const KEYWORDS = /(?<=^|\.)<((?:project|user)_(?:id|name))>(?=\.)/g;
const LABEL = /^(?!-)[a-z0-9-]{1,63}(?<!-)$/;
const MAX_DOMAIN = 253;

function checkLabels(name: string): void {
  const labels = name.replace(/\.$/, '').split('.');
  const bad = labels.find((label) => !LABEL.test(label));
  if (bad !== undefined) {
    throw new Invalid(
      `is not a valid PQDN or FQDN: the label ${quoted(bad)} is not 1 to 63 letters, digits and inner hyphens`,
    );
  }
  if (labels.length > 1 && /^\d+$/.test(labels.at(-1) ?? ''))
    throw new Invalid('is not a valid PQDN or FQDN: its last label is all digits');
}

/** A host name, relative or ending in a dot, in lower case. It may be empty. */
export function dnsName(): Type<string> {
  return anyCase(
    refine(text(), (name) => {
      if (name !== '') checkLabels(name);
      return name;
    }),
  );
}

/** A host name that does not end in a dot, and leaves room for a domain. It may be empty. */
export function relativeDnsName(): Type<string> {
  return refine(dnsName(), (name) => {
    if (name.endsWith('.')) throw new Invalid(`is a FQDN: ${quoted(name)} must be relative to its dns_domain`);
    if (name.length >= MAX_DOMAIN) throw new Invalid('is too long to be followed by a domain');
    return name;
  });
}

/** A valid domain with its keywords replaced, or nothing if a value is missing or is not fit for a domain. */
export function fillKeywords(domain: string, values: Readonly<Record<string, unknown>>): string | undefined {
  const filled = domain.replaceAll(KEYWORDS, (keyword, name: string) => {
    const value = values[name];
    return typeof value === 'string' ? value.toLowerCase() : keyword;
  });
  const labels = filled.slice(0, -1).split('.');
  return filled.length <= MAX_DOMAIN && labels.every((label) => LABEL.test(label)) ? filled : undefined;
}

/** A domain that ends in a dot and leaves room for a host, in lower case. It may be empty. */
export function dnsDomain(): Type<string> {
  return anyCase(
    refine(text(MAX_DOMAIN), (domain) => {
      if (domain === '') return domain;
      if (!domain.endsWith('.')) throw new Invalid(`is not a FQDN: ${quoted(domain)} must end with a dot`);
      checkLabels(domain.replaceAll(KEYWORDS, 'keyword'));
      return domain;
    }),
  );
}
