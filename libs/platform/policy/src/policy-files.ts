import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, StartupError, type Config } from '@deuteron/platform/runtime';
import { isMap, isScalar, LineCounter, parseDocument, type Document, type Node } from 'yaml';
import { PolicyOptions } from './options.js';

export interface PolicyFile {
  path: string;
  text: string;
}

/** One entry of an operator's file, not yet parsed. */
export interface Override {
  name: string;
  rule: unknown;
  /** `file:line`, for messages. */
  origin: string;
}

/** Neutron's YAML 1.1 ends a line at each of these. The parser knows only LF and CRLF, and would read on in a comment. */
const LINE_END = /\r\n|[\r\v\f\u0085\u2028\u2029]/g;

/** What a word processor or a second byte order mark leaves in a name, which would then override nothing. */
const STRAY_CHARACTER = /[\p{Cf}\u00a0\u2018-\u201f]/u;

/** The operator's files, in the order in which they apply. */
export function readPolicyFiles(config: Config): PolicyFile[] {
  const folders = config.get(PolicyOptions).policy_dirs.flatMap((name) => config.findFile(name) ?? []);
  return [...mainFile(config), ...folders.flatMap(filesIn)].map((path) => ({
    path,
    text: config.readFile(path, 'policy file'),
  }));
}

/** Only the usual file may be absent, which deployment tools also name by its full path. */
function mainFile(config: Config): string[] {
  const { policy_file } = config.get(PolicyOptions);
  if (!policy_file) return [];
  const found = config.findFile(policy_file);
  if (found) return [found];
  const usual = config.placesOf(new PolicyOptions().policy_file);
  if (config.placesOf(policy_file).every((path) => usual.includes(path))) return [];
  throw config.invalid(PolicyOptions, 'policy_file', 'names a file that does not exist');
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => !name.startsWith('.'))
      .sort()
      .map((name) => join(folder, name))
      .filter((path) => statSync(path).isFile());
  } catch (error) {
    throw new StartupError(`Cannot read the policy folder ${folder}: ${messageOf(error)}`);
  }
}

export function overridesIn({ path, text }: PolicyFile): Override[] {
  const lineCounter = new LineCounter();
  const at = (offset: number) => `${path}:${lineCounter.linePos(offset).line}`;
  const document = parseDocument(text.replace(LINE_END, '\n'), { lineCounter, uniqueKeys: false, prettyErrors: false });
  const { contents, errors } = document;
  if (errors[0]?.code === 'MULTIPLE_DOCS')
    throw new StartupError(
      `${at(errors[0].pos[0])}: a second YAML document starts here; remove the line between the two`,
    );
  if (errors[0]) throw new StartupError(`${at(errors[0].pos[0])}: not valid YAML or JSON: ${errors[0].message}`);
  if (contents === null || (isScalar(contents) && contents.value === null)) return [];
  if (!isMap(contents)) throw new StartupError(`${path}: expected lines such as "get_port": "role:reader"`);
  const stray = contents.items.find(({ key }) => STRAY_CHARACTER.test(String(key)));
  if (stray)
    throw new StartupError(`${at(stray.key.range[0])}: the rule's name holds a curly quote or an invisible character`);
  return contents.items.map(({ key, value }) => ({
    name: String(key),
    // To YAML an unquoted ! is a tag on empty text, which would turn "no one" into "anyone".
    rule: value && value.tag !== '!' ? contentOf(value, document) : undefined,
    origin: at(key.range[0]),
  }));
}

/** Undefined, which is no rule, for an alias that leads nowhere. */
function contentOf(node: Node, document: Document): unknown {
  try {
    return node.toJS(document);
  } catch {
    return undefined;
  }
}
