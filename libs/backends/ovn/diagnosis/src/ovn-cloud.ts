import { TRANSLATOR, type PlanEntry, type SurveyReply } from '@deuteron/bus';
import { Cloud } from '@deuteron/core/diagnosis';
import { OvnReader } from './ovn-reader.js';

/** Adds read-only access to Northbound, Southbound and the translator. */
export class OvnCloud extends Cloud {
  #ovn?: OvnReader;

  get ovn(): OvnReader {
    return (this.#ovn ??= new OvnReader(this.config, this.timeoutMs));
  }

  /** Starts to connect to OVN and the bus, for a question that will need both. */
  connect(): void {
    for (const attempt of [this.ovn.whenReady(), this.bus()]) attempt.catch(() => undefined);
  }

  async survey(): Promise<SurveyReply> {
    return (await this.bus()).call(TRANSLATOR, 'survey', {}, { timeoutMs: this.timeoutMs });
  }

  /** How Northbound differs from SQL for some keys, in the active translator's view. */
  async differences(keys: readonly string[]): Promise<PlanEntry[]> {
    const rpc = await this.bus();
    return (await rpc.call(TRANSLATOR, 'compare', { keys: [...keys] }, { timeoutMs: this.timeoutMs })).entries;
  }
}
