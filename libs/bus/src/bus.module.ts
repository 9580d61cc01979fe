import { ModelModule } from '@deuteron/model';
import { MessagingModule } from '@deuteron/platform/messaging';
import { Global, Module } from '@nestjs/common';
import { Dispatcher } from './dispatcher.js';
import { Heartbeats } from './heartbeats.js';

/** What every control service stands on: the checked database, the broker and the `Dispatcher`. */
@Global()
@Module({ imports: [ModelModule, MessagingModule], providers: [Heartbeats, Dispatcher], exports: [Dispatcher] })
export class BusModule {}
