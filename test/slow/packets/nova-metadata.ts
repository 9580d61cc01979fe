import { createHmac } from 'node:crypto';
import { type Answer, type Request, StandIn } from '../../support/stand-ins/stand-in.ts';

export const SHARED_SECRET = 'between-nova-and-neutron';

/** Checks the signature as Nova does, and tells the instance who it was taken for. */
export class NovaMetadata extends StandIn {
  protected answer({ path, headers }: Request): Answer {
    const instance = String(headers['x-instance-id']);
    const signature = createHmac('sha256', SHARED_SECRET).update(instance).digest('hex');
    if (headers['x-instance-id-signature'] !== signature) return { status: 403 };
    return {
      status: 200,
      body: { path, instance, project: headers['x-tenant-id'], address: headers['x-forwarded-for'] },
    };
  }
}
