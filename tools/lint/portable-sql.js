// An ESLint rule that refuses SQL which only one of MariaDB and MySQL takes. CONTRIBUTING.md lists what to write instead.

const RESERVED_IN_MYSQL =
  'cube|empty|function|generated|get|grouping|groups|lag|lateral|lead|manual|of|over|parallel|qualify|rank|recursive|row|rows|stored|system|virtual|window';

const FORMS = [
  /\bRETURNING\b/,
  /\bSET STATEMENT\b/,
  /@@(?:\w+\.)?wsrep_\w+/,
  /(?<=\b(?:FOR UPDATE|SHARE MODE) )WAIT\b/,
  /\b(?:ADD|DROP|MODIFY|CHANGE|COLUMN|INDEX|KEY|CONSTRAINT) IF (?:NOT )?EXISTS\b/,
  /\bAS (?:INT|INTEGER|VARCHAR)\b/,
  /\bJSON_(?:ARRAYAGG|OBJECTAGG|QUERY|EXISTS|COMPACT|DETAILED|EQUALS)\b/,
  /\b(?:INTERSECT|EXCEPT|NEXTVAL|CREATE SEQUENCE|CREATE OR REPLACE (?:TABLE|INDEX)|BEGIN NOT ATOMIC)\b/,
  /\butf8mb\d_\w*(?:uca1400|nopad|0900)\w*/,
  /\b(?:tiny|medium|long)?(?:text|blob)(?: NOT NULL)? DEFAULT '/i,
  new RegExp(String.raw`(?<=\bAS |\b(?:FROM|JOIN) \w+ |\) )(?:${RESERVED_IN_MYSQL})\b`),
];

const STRING = /'(?:[^'\\]|\\.)*'/g;
const STATEMENT = /^\s*(?:ALTER|CREATE|DROP|INSERT|UPDATE|DELETE|SELECT)\s/;

export const portableSql = {
  meta: { type: 'problem', schema: [] },
  create(context) {
    const refuse = (node, form) =>
      context.report({
        node,
        message: `"${form}" does not work on both MariaDB and MySQL: see "Portable SQL" in CONTRIBUTING.md`,
      });
    const check = (node, text) => {
      const bare = text.replaceAll(STRING, "''");
      for (const form of FORMS.flatMap((pattern) => pattern.exec(bare) ?? [])) refuse(node, form);
    };
    return {
      // Migrations write their statements as plain strings.
      TemplateLiteral(node) {
        const text = node.quasis.map(({ value }) => value.raw).join('?');
        if (node.parent.tag?.name === 'sql' || STATEMENT.test(text)) check(node, text);
      },
      Literal(node) {
        if (typeof node.value === 'string' && STATEMENT.test(node.value)) check(node, node.value);
      },
      'CallExpression > MemberExpression.callee > Identifier.property[name=/^returning(All)?$/]'(node) {
        refuse(node, node.name);
      },
    };
  },
};
