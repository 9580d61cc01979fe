import { POLICY, policyObjects } from '@deuteron/backends/agents/ml2';
import { Database } from '@deuteron/platform/database';
import { defineTopic, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Payload } from '@nestjs/microservices';
import { Equals, IsUUID } from 'class-validator';

class PullRequest {
  @Equals(POLICY.name) resource_type!: string;
  @Equals(POLICY.version) version!: string;
  @IsUUID('loose') resource_id!: string;
}

/** The method of `q-plugin` by which an agent reads a versioned object. */
const RESOURCES = defineTopic<{ pull(args: PullRequest): object | null }>({ topic: 'q-plugin', version: '1.1' });

@RpcController(RESOURCES)
export class QosController {
  constructor(private readonly db: Database) {}

  @RpcMethod(RESOURCES, 'pull')
  async pull(@Payload() { resource_id }: PullRequest): Promise<object | null> {
    const [policy] = await this.db.snapshot((session) => policyObjects(session, [resource_id]));
    return policy ?? null;
  }
}
