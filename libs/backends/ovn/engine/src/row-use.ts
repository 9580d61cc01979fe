import type { AnyKind } from './kind.js';
import { AnyAmendment, type AnyRow, type AnyRows, type Draft, type NbRow, type Rows, type TableName } from './rows.js';

export interface LiveAddress {
  /** Left out for an address on some external network. */
  readonly network_id?: string;
  readonly ip_address: string;
}

interface UseFacts<Values, Row> {
  /** Of a row in Northbound, or of a draft's values. */
  readonly addresses: (values: Values) => LiveAddress[];
  /** For the plan's line about an orphan. */
  readonly describe?: (row: Row) => string;
}

/** What rows mean to traffic, which matters once SQL has lost their object. It goes in the kind's `owns`, beside them. */
export class RowUse extends AnyAmendment {
  constructor(
    rows: AnyRows,
    readonly facts: UseFacts<Draft['values'], AnyRow>,
  ) {
    super(rows, {});
  }
}

export function useOf<N extends TableName>(rows: Rows<N>, facts: UseFacts<NbRow<N>, NbRow<N>>): RowUse {
  return new RowUse(rows, facts as unknown as RowUse['facts']);
}

export function usesIn(kind: AnyKind | undefined): RowUse[] {
  return kind?.parts.flatMap(({ owns }) => owns).filter((each) => each instanceof RowUse) ?? [];
}
