import { readdirSync, readFileSync, statSync } from 'node:fs';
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

/** The operator's files, in the order in which they apply. */
export function readPolicyFiles(config: Config): PolicyFile[] {
  const { policy_file, policy_dirs } = config.get(PolicyOptions);
  const find = (name: string) => (name ? (config.findFile(name) ?? []) : []);
  try {
    const paths = [find(policy_file), policy_dirs.flatMap(find).flatMap(filesIn)].flat();
    return paths.map((path) => ({ path, text: readFileSync(path, 'utf8') }));
  } catch (error) {
    throw new StartupError(`Cannot read the policy files: ${messageOf(error)}`);
  }
}

function filesIn(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => !name.startsWith('.'))
    .sort()
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
}

export function overridesIn({ path, text }: PolicyFile): Override[] {
  const lineCounter = new LineCounter();
  const at = (offset: number) => `${path}:${lineCounter.linePos(offset).line}`;
  const document = parseDocument(text, { lineCounter, uniqueKeys: false, prettyErrors: false });
  const { contents, errors } = document;
  if (errors[0]) throw new StartupError(`${at(errors[0].pos[0])}: not valid YAML or JSON: ${errors[0].message}`);
  if (contents === null || (isScalar(contents) && contents.value === null)) return [];
  if (!isMap(contents)) throw new StartupError(`${path}: expected lines such as "get_port": "role:reader"`);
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
