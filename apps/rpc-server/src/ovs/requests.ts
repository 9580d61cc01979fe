import { Matches } from 'class-validator';

export class HostRequest {
  @Matches(/^[!-~]{1,255}$/, { message: 'host must be the name of a host' }) host!: string;
}
