import { AgentOptions } from '@deuteron/model';
import { openSouthbound } from '@deuteron/ovn-schema';
import type { Config } from '@deuteron/platform/runtime';
import { SOUTHBOUND_MONITOR } from './registry.js';
import { survey, type Survey } from './survey.js';

/** The chassis and agents as agent-liveness would store them, for a cloud that another server is pinging. It only reads. */
export class SouthboundSurvey {
  readonly client;
  readonly #downTimeMs: number;
  #last: Survey = { chassis: [], agents: [] };

  constructor(config: Config) {
    this.client = openSouthbound(config, SOUTHBOUND_MONITOR);
    this.#downTimeMs = config.get(AgentOptions).agent_down_time * 1000;
  }

  take(): Survey {
    const { client } = this;
    client.assertReady();
    const observation = {
      ping: client.table('SB_Global').first()?.nb_cfg ?? 0,
      chassis: client.table('Chassis'),
      privates: client.table('Chassis_Private'),
      nowMs: Date.now(),
      downTimeMs: this.#downTimeMs,
    };
    return (this.#last = survey(observation, this.#last.agents));
  }
}
