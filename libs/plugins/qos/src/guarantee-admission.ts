import { isDeepStrictEqual } from 'node:util';
import { GuaranteedCapacity, REALLOCATIONS, type Reallocation, type Reservation } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import type { UpdateAttempt } from '@deuteron/platform/rest';
import { Inject, Injectable, Optional } from '@nestjs/common';
import {
  PlacementAllocationGenerationConflict,
  PlacementAllocationRemoved,
  PlacementAllocationRpNotExists,
  QosPlacementAllocationUpdateConflict,
} from './errors.js';

const MAX_RESERVATIONS = 3;

const REFUSALS = {
  no_capacity: QosPlacementAllocationUpdateConflict,
  other_provider: PlacementAllocationRpNotExists,
  no_allocation: PlacementAllocationRemoved,
};

/** Rolls back a transaction that would store guarantees for which nothing is reserved. */
class NotReserved extends Error {
  constructor(readonly growth: readonly Reallocation[]) {
    super('a guarantee grows, and no capacity is reserved for it');
  }
}

function growthIn(tx: Transaction): Reallocation[] {
  return tx.outbox.itemsFor(REALLOCATIONS).filter(({ grown = [] }) => grown.length > 0);
}

/** Lets a server's guarantee grow only once the capacity for it has been reserved. */
@Injectable()
export class GuaranteeAdmission {
  constructor(@Optional() @Inject(GuaranteedCapacity) private readonly capacity?: GuaranteedCapacity) {}

  guard(attempt: UpdateAttempt): UpdateAttempt {
    return (check) =>
      this.#admit((own) =>
        attempt(async (tx) => {
          await own?.(tx);
          await check?.(tx);
        }),
      );
  }

  /**
   * The update itself shows what grows. If anything does, it is rolled back, and run again once that is reserved. So
   * Placement is asked outside any transaction, and only for a request that has passed every other check.
   */
  async #admit(attempt: UpdateAttempt): Promise<unknown> {
    const { capacity } = this;
    if (!capacity) return attempt();
    let outcome = await attemptWith(attempt);
    for (let count = 0; outcome instanceof NotReserved; count++) {
      if (count === MAX_RESERVATIONS) throw new PlacementAllocationGenerationConflict();
      const reservation = await capacity.reserve(outcome.growth);
      if (typeof reservation === 'string') throw new REFUSALS[reservation]();
      try {
        outcome = await attemptWith(attempt, outcome.growth, reservation);
      } catch (error) {
        await reservation.release();
        throw error;
      }
      if (outcome instanceof NotReserved) await reservation.release();
    }
    return outcome;
  }
}

/** Resolves to the reply, or to `NotReserved`. */
async function attemptWith(
  attempt: UpdateAttempt,
  reserved: readonly Reallocation[] = [],
  reservation?: Reservation,
): Promise<unknown> {
  try {
    return await attempt(async (tx) => {
      const growth = growthIn(tx);
      const isCovered = growth.every((change) => reserved.some((each) => isDeepStrictEqual(each, change)));
      if (!isCovered || (reservation && !(await reservation.consume(tx)))) throw new NotReserved(growth);
    });
  } catch (error) {
    if (error instanceof NotReserved) return error;
    throw error;
  }
}
