import { anyCase, Invalid, quoted, refine, text, type Type } from '@deuteron/platform/rest';

/** A domain may hold a keyword, such as `<project_id>`, in place of a label or of part of one. */
const KEYWORDS = /<(project|user)_(id|name)>/g;

function checkLabels(name: string): void {
  const labels = name.replace(/\.$/, '').split('.');
  const bad = labels.find((label) => !/^(?!-)[a-z0-9-]{1,63}(?<!-)$/.test(label));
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

/** A domain that ends in a dot and leaves room for a host, in lower case. It may be empty. */
export function dnsDomain(): Type<string> {
  return anyCase(
    refine(text(253), (domain) => {
      if (domain === '') return domain;
      if (!domain.endsWith('.')) throw new Invalid(`is not a FQDN: ${quoted(domain)} must end with a dot`);
      checkLabels(domain.replaceAll(KEYWORDS, 'keyword'));
      return domain;
    }),
  );
}
