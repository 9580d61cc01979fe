/** How a kind of key is declared. See docs/translation.md. */
import type { ChangeKind } from '@deuteron/model';
import { tableOf, type Session } from '@deuteron/platform/database';
import type { Change } from '@deuteron/platform/ovsdb';
import { allNamed, type Config } from '@deuteron/platform/runtime';
import type { Key, KindName, KnownKey } from './keys.js';
import type { Observed } from './observed.js';
import type { AnyAmendment, AnyRow, AnyRows, Draft, NbRow, TableName } from './rows.js';
import type { SourceEntity, SourceTable } from './sources.js';

/** All that a translation may depend on besides SQL. */
export interface Context {
  readonly config: Config;
  readonly observed: Observed;
}

export interface LoadContext extends Context {
  /** False on the path that a request waits for, where a loader may skip a costly search that the replica rules out. */
  readonly thorough: boolean;
  /** The keys that brought this one into the batch. None if it was asked for itself. */
  readonly askedBy: (key: Key) => readonly Key[];
}

export interface Identified {
  readonly id: string;
}

/** What an object needs for a row in `ovn_revision_numbers`. */
export interface Revised extends Identified {
  readonly standard_attr_id: number;
  readonly revision_number: number;
}

export interface Watch {
  readonly table: TableName;
  readonly ids: (change: Change<AnyRow>, observed: Observed) => Iterable<string>;
}

/** Names the objects to translate again when a fact that lives only in Northbound changes. */
export function watch<N extends TableName>(
  table: N,
  ids: (change: Change<NbRow<N>>, observed: Observed) => Iterable<string>,
): Watch {
  return { table, ids: ids as Watch['ids'] };
}

export type FindDependents = (session: Session, ids: readonly string[]) => Promise<readonly Identified[]>;

/** By the name of another kind: finds the ids of this kind that a `<name>+:<id>` key covers. That kind may have no rows. */
export type DependsOn = Readonly<Partial<Record<ChangeKind, FindDependents>>>;

/** What a kind and its extensions have in common. */
export interface KindPart {
  readonly owns: readonly (AnyRows | AnyAmendment)[];
  readonly dependsOn?: DependsOn;
  readonly watches?: readonly Watch[];
  /** The ids whose translation reads `observed.chassis`. */
  readonly readsChassis?: (observed: Observed) => Iterable<string>;
}

export interface KindDeclaration<State extends Identified> extends KindPart {
  readonly name: KindName;
  /**
   * Where a full comparison finds the ids: a table with an `id` column, or a fixed list. The owners of existing rows
   * are always included.
   */
  readonly source?: SourceTable | SourceEntity | readonly string[];
  /** Set when rows name only the start of their object's id. The ids of keys are then cut to this length. */
  readonly keyLength?: number;
  /** The `resource_type` under which upstream records the revisions of the `source` table's objects. */
  readonly revisionType?: State extends Revised ? string : never;
  /** A second `resource_type` that upstream records some of the objects under. */
  readonly secondRevisionType?: (state: State) => string | undefined;
  /** Reads the objects that exist, in a number of statements that does not depend on how many there are. */
  readonly load: (session: Session, ids: readonly string[], context: LoadContext) => Promise<readonly State[]>;
  /** Pure. An error fails this key alone. For very many rows use a generator, which is read a slice at a time. */
  readonly desired: (state: State, context: Context) => Iterable<Draft>;
  /** Keys whose rows show this object's own state, as it is or as it was. They are written in the same transaction. */
  readonly related?: (id: string, state: State | undefined, context: Context) => Iterable<KnownKey>;
}

/** Adds a feature to another file's kind. `Facts` is what it reads for itself, in the same round trip. */
export interface ExtensionDeclaration<State, Facts extends Identified> extends KindPart {
  /** Any number of facts for each object, each with that object's id. */
  readonly load?: (session: Session, ids: readonly string[], context: LoadContext) => Promise<readonly Facts[]>;
  readonly desired?: (state: State, facts: readonly Facts[], context: Context) => readonly Draft[];
  readonly related?: (
    id: string,
    state: State | undefined,
    facts: readonly Facts[],
    context: Context,
  ) => Iterable<KnownKey>;
}

interface Contribution<State> {
  desired(state: State): readonly Draft[];
  related(id: string, state: State | undefined): Iterable<KnownKey>;
}

export interface Extension<State> {
  readonly part: KindPart;
  read(session: Session, ids: readonly string[], context: LoadContext): Promise<Contribution<State>>;
}

export function defineExtension<State extends Identified, Facts extends Identified = Identified>(
  declaration: ExtensionDeclaration<State, Facts>,
): Extension<State> {
  return {
    part: declaration,
    async read(session, ids, context) {
      const facts = Map.groupBy((await declaration.load?.(session, ids, context)) ?? [], ({ id }) => id);
      return {
        desired: (state) => declaration.desired?.(state, facts.get(state.id) ?? [], context) ?? [],
        related: (id, state) => declaration.related?.(id, state, facts.get(id) ?? [], context) ?? [],
      };
    },
  };
}

export interface Revision extends Revised {
  readonly types: readonly string[];
}

/** One object as it was read from SQL. It hides the state's type, so that all kinds can be handled alike. */
export interface LoadedObject {
  readonly id: string;
  readonly exists: boolean;
  readonly revision: Revision | undefined;
  desired(): Iterable<Draft>;
  related(): readonly Key[];
}

export interface AnyKind {
  readonly name: KindName;
  readonly source: string | readonly string[] | undefined;
  readonly keyLength?: number;
  readonly revisionType: string | undefined;
  readonly parts: readonly KindPart[];
  read(session: Session, ids: readonly string[], context: LoadContext): Promise<LoadedObject[]>;
}

export class Kind<State extends Identified> implements AnyKind {
  readonly name: KindName;
  readonly source: string | readonly string[] | undefined;
  readonly keyLength: number | undefined;
  readonly revisionType: string | undefined;
  readonly parts: readonly KindPart[];

  constructor(
    private readonly declaration: KindDeclaration<State>,
    private readonly extensions: readonly Extension<State>[] = [],
  ) {
    this.name = declaration.name;
    const { source } = declaration;
    this.source = typeof source === 'function' ? tableOf(source).name : source;
    this.keyLength = declaration.keyLength;
    this.revisionType = declaration.revisionType;
    this.parts = [declaration, ...extensions.map(({ part }) => part)];
  }

  with(...extensions: readonly Extension<State>[]): Kind<State> {
    return new Kind(this.declaration, [...this.extensions, ...extensions]);
  }

  async read(session: Session, ids: readonly string[], context: LoadContext): Promise<LoadedObject[]> {
    const { load, desired, related } = this.declaration;
    const { states, contributions } = await allNamed({
      states: load(session, ids, context),
      contributions: Promise.all(this.extensions.map((extension) => extension.read(session, ids, context))),
    });
    const byId = new Map(states.map((state) => [state.id, state]));
    function* draftsOf(state: State): Generator<Draft> {
      yield* desired(state, context);
      for (const each of contributions) yield* each.desired(state);
    }
    return ids.map((id) => {
      const state = byId.get(id);
      return {
        id,
        exists: state !== undefined,
        revision: state && this.revisionOf(state),
        desired: () => (state ? draftsOf(state) : []),
        related: () => [
          ...(related?.(id, state, context) ?? []),
          ...contributions.flatMap((each) => [...each.related(id, state)]),
        ],
      };
    });
  }

  private revisionOf(state: State): Revision | undefined {
    if (this.revisionType === undefined) return undefined;
    const { id, standard_attr_id, revision_number } = state as State & Revised;
    const second = this.declaration.secondRevisionType?.(state);
    return { id, standard_attr_id, revision_number, types: second ? [this.revisionType, second] : [this.revisionType] };
  }
}
