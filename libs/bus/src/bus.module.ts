import { ModelModule } from '@deuteron/model';
import { MessagingModule } from '@deuteron/platform/messaging';
import { Global, Module } from '@nestjs/common';
import { Heartbeats } from './heartbeats.js';

/** What every control service needs: the checked database and the broker. */
@Global()
@Module({ imports: [ModelModule, MessagingModule], providers: [Heartbeats] })
export class BusModule {}
