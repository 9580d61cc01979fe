import type { Owned, Users } from '@deuteron/core/extensions';
import { culprits, EVERY_PROJECT, EXTERNAL, SHARED } from '@deuteron/core/resources';
import {
  AddressScopeRbacRow,
  ExternalNetworkRow,
  Locks,
  NetworkRow,
  selectFrom,
  SubnetPoolRow,
  type ObjectRow,
} from '@deuteron/model';
import { DuplicateKey, LostRace, tableOf, type Entity, type Transaction } from '@deuteron/platform/database';
import { InvalidInput, type Caller } from '@deuteron/platform/rest';
import { DuplicateRbacPolicy, InvalidActionForType, RbacPolicyInUse, type RbacPolicy } from './rbac-policy.resource.js';
import type { ShareableType } from './shareable.js';

function hasRevision(table: Entity<unknown>): table is Entity<ObjectRow> {
  return tableOf(table).columns.includes('standard_attr_id');
}

/** Who has one kind of access to one object. While it is open, the object gains no user and no other RBAC entry. */
export class Access {
  private constructor(
    private readonly tx: Transaction,
    private readonly caller: Caller,
    private readonly type: ShareableType,
    private readonly object: Owned,
    private readonly action: string,
  ) {}

  static async open(tx: Transaction, caller: Caller, type: ShareableType, policy: RbacPolicy): Promise<Access> {
    const { object_type, object_id: id, action } = policy;
    if (!type.users.has(action)) throw new InvalidActionForType(object_type, [...type.users.keys()]);
    const revision = hasRevision(type.table) ? [Locks.revise(type.table, [id])] : [];
    const object = await tx.lock([...revision, Locks.noNewReferences(type.table, id)], () =>
      tx.findOne(type.table, { id }),
    );
    if (!object) throw notYours(id);
    return new Access(tx, caller, type, object, action);
  }

  async grant({ id, project_id, target_tenant: target_project }: RbacPolicy): Promise<void> {
    const { tx, caller, object, type } = this;
    if (!caller.isAdmin && object.project_id !== caller.projectId) throw notYours(object.id);
    const entry = { object_id: object.id, action: this.action, target_project };
    if (await tx.findOne(type.rbac, entry)) throw new DuplicateRbacPolicy(object.id, target_project);
    if (type.table === SubnetPoolRow) await this.#requireAddressScope(target_project);
    await tx.insert(type.rbac, [{ ...entry, id, project_id }]).catch((error: unknown) => {
      // The unique key also refuses a target that differs only in case.
      throw error instanceof DuplicateKey ? new DuplicateRbacPolicy(object.id, target_project) : error;
    });
    if (this.action === EXTERNAL && !(await this.#externalRow()))
      await tx.insert(ExternalNetworkRow, [{ network_id: object.id, is_default: false }]);
  }

  /** Removes an entry, and may put `successor` in its place. No project that uses the object may lose access by it. */
  async withdraw({ id, target_tenant: target }: RbacPolicy, successor?: RbacPolicy): Promise<void> {
    const { tx, object, action } = this;
    if ((await tx.delete(this.type.rbac, { id, target_project: target })) === 0)
      throw new LostRace('the RBAC policy changed before its object was locked');
    if (successor) await this.grant(successor);

    const entries = await tx.find(this.type.rbac, { object_id: object.id, action });
    const targets = entries.map(({ target_project }) => target_project);
    if (targets.includes(EVERY_PROJECT)) return;
    if (action === EXTERNAL) return this.#narrowExternal(target, targets);
    await this.#narrowShared(
      target,
      targets.filter((each) => each !== successor?.target_tenant),
    );
  }

  /**
   * As in Neutron, an entry's successor does not stand in for it, and the owner's own use holds the entry for everyone
   * in place, except on a network. The ports of routers' gateways belong to no project.
   */
  async #narrowShared(withdrawn: string, targets: readonly string[]): Promise<void> {
    const ownerIsFree = this.type.table === NetworkRow || withdrawn !== EVERY_PROJECT;
    await this.#refuseUsers(withdrawn, [...targets, '', ...(ownerIsFree ? [this.object.project_id ?? ''] : [])]);
  }

  /** Its owner too needs an entry to use a network as external, and without any entry it is external no more. */
  async #narrowExternal(withdrawn: string, targets: readonly string[]): Promise<void> {
    if (withdrawn === EVERY_PROJECT && (await this.#externalRow())?.is_default)
      throw new RbacPolicyInUse(this.object.id, 'the default external network must stay open to every project');
    await this.#refuseUsers(targets.length > 0 ? withdrawn : EVERY_PROJECT, targets);
    if (targets.length === 0) await this.tx.delete(ExternalNetworkRow, { network_id: this.object.id });
  }

  async #refuseUsers(withdrawn: string, stillAllowed: readonly string[]): Promise<void> {
    const kinds = this.type.users.get(this.action) ?? [];
    await Promise.all(kinds.map((users) => this.#refuse(users, withdrawn, stillAllowed)));
  }

  async #refuse({ noun, of }: Users, withdrawn: string, stillAllowed: readonly string[]): Promise<void> {
    const { id } = this.object;
    const users = await this.tx.rows(
      selectFrom(of(id).as('u'))
        .select(['id', 'project_id'])
        .$if(withdrawn !== EVERY_PROJECT, (query) => query.where('project_id', '=', withdrawn))
        .$if(stillAllowed.length > 0, (query) => query.where('project_id', 'not in', stillAllowed)),
    );
    if (users.length > 0) throw new RbacPolicyInUse(id, `it is in use by ${culprits(this.caller, noun, users)}`);
  }

  async #requireAddressScope(target: string): Promise<void> {
    const scopeId = (await this.tx.findOne(SubnetPoolRow, { id: this.object.id }))?.address_scope_id;
    if (!scopeId) return;
    const entry = { object_id: scopeId, action: SHARED, target_project: [EVERY_PROJECT, target] };
    if (await this.tx.findOne(AddressScopeRbacRow, entry)) return;
    throw new InvalidInput(`Share the pool's address scope ${scopeId} with ${target} first.`);
  }

  #externalRow(): Promise<ExternalNetworkRow | undefined> {
    return this.tx.findOne(ExternalNetworkRow, { network_id: this.object.id });
  }
}

/** The same for an object that does not exist, so that it tells a stranger nothing. */
function notYours(id: string): Error {
  return new InvalidInput(
    `${id} is no object of this type that you may share: only its owner or an administrator may.`,
  );
}
