import { PULLED_TYPES, type ObjectType, type VersionedObject } from '@deuteron/backends/agents/objects';
import { Database } from '@deuteron/platform/database';
import { defineTopic, RemoteFailure, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Payload } from '@nestjs/microservices';
import { IsNotEmptyObject, isString, IsString } from 'class-validator';

class TypeRequest {
  @IsString() resource_type!: string;
  @IsString() version!: string;
}

class PullRequest extends TypeRequest {
  @IsString() resource_id!: string;
}

class BulkPullRequest extends TypeRequest {
  @IsNotEmptyObject() filter_kwargs!: Record<string, unknown>;
}

/** The methods of `q-plugin` by which an agent reads versioned objects. */
const RESOURCES = defineTopic<{
  pull(args: PullRequest): VersionedObject | null;
  bulk_pull(args: BulkPullRequest): VersionedObject[];
}>({ topic: 'q-plugin', version: '1.1' });

function typeOf({ resource_type, version }: TypeRequest): ObjectType {
  const type = PULLED_TYPES.find(({ name }) => name === resource_type);
  if (!type) {
    const served = PULLED_TYPES.map(({ name }) => name).join(', ');
    throw new RemoteFailure('InvalidResourceTypeClass', `${resource_type} is not among ${served}.`);
  }
  if (type.version === version) return type;
  throw new RemoteFailure(
    'IncompatibleObjectVersion',
    `${type.name} is served at version ${type.version}, not ${version}: run the agents of Neutron 2026.2.`,
  );
}

function valuesOf({ name, filters }: ObjectType, filter: string, given: unknown): string[] {
  const values = [given].flat();
  if (filters.includes(filter) && values.every(isString)) return values;
  throw new RemoteFailure('InvalidInput', `${name} is filtered by ids in ${filters.join(', ')}; check ${filter}.`);
}

@RpcController(RESOURCES)
export class PullController {
  constructor(private readonly db: Database) {}

  @RpcMethod(RESOURCES, 'pull')
  async pull(@Payload() request: PullRequest): Promise<VersionedObject | null> {
    const type = typeOf(request);
    const filters = { [type.pulledBy ?? 'id']: [request.resource_id] };
    const [object] = await this.db.snapshot((session) => type.read(session, filters));
    return object ?? null;
  }

  @RpcMethod(RESOURCES, 'bulk_pull')
  bulkPull(@Payload() request: BulkPullRequest): Promise<VersionedObject[]> {
    const type = typeOf(request);
    const filters = Object.fromEntries(
      Object.entries(request.filter_kwargs).map(([name, given]) => [name, valuesOf(type, name, given)]),
    );
    return this.db.snapshot((session) => type.read(session, filters));
  }
}
