import { BusModule, Dispatcher, IRONIC, IronicOptions, NOTIFICATIONS, type ChangeSink } from '@deuteron/bus';
import { PluginBackends, PluginOptions, type PluginBackend } from '@deuteron/core/extensions';
import { isBound, MechanismOptions } from '@deuteron/model';
import { allOf, Database, type Condition } from '@deuteron/platform/database';
import { Notifier, RpcClient } from '@deuteron/platform/messaging';
import { Config } from '@deuteron/platform/runtime';
import { Module, type DynamicModule, type Type } from '@nestjs/common';
import type { Backend } from './backend.js';
import type { MechanismDriver, PortBinding, ZoneSupport } from './mechanism-driver.js';

/** What the configuration chooses among the backends that an application offers. */
export class Backends {
  /** In the order in which they are asked to bind a port. */
  readonly drivers: readonly MechanismDriver[];
  readonly inUse: readonly Backend[];
  readonly servicePlugins: PluginBackends;

  constructor(
    private readonly config: Config,
    private readonly offered: readonly Backend[],
  ) {
    const known = new Map(offered.flatMap(({ mechanismDrivers }) => Object.entries(mechanismDrivers)));
    const names = config.get(MechanismOptions).mechanism_drivers;
    const passive = offered.flatMap(({ passiveDrivers = [] }) => passiveDrivers);
    this.drivers = names.flatMap((name) => {
      if (passive.includes(name)) return [];
      const Driver = known.get(name);
      if (Driver) return new Driver(config);
      const choices = [...known.keys(), ...passive].join(', ');
      throw config.invalid(MechanismOptions, 'mechanism_drivers', `names ${name}, which is not among ${choices}`);
    });
    this.inUse = offered.filter(({ mechanismDrivers }) => names.some((name) => name in mechanismDrivers));
    this.servicePlugins = this.#chooseServicePlugins();
  }

  uses(backend: Backend): boolean {
    return this.inUse.includes(backend);
  }

  /** An unbound port goes to the first driver that would take it. */
  driverOf(port: PortBinding): MechanismDriver | undefined {
    return isBound(port.vif_type) ? this.boundDriverOf(port) : this.drivers.find((driver) => driver.plugs(port));
  }

  /**
   * A bound port belongs to the driver of its binding level. A subport has no level, and a migration from another
   * backend leaves the old driver's name there, so these go by their VIF type.
   */
  boundDriverOf(port: Pick<PortBinding, 'vif_type' | 'driver'>): MechanismDriver | undefined {
    if (!isBound(port.vif_type)) return undefined;
    return (
      this.drivers.find(({ name }) => name === port.driver) ??
      this.drivers.find(({ vifTypes }) => vifTypes.includes(port.vif_type))
    );
  }

  owns(backend: Backend, port: PortBinding): boolean {
    const driver = this.driverOf(port);
    return driver !== undefined && driver.name in backend.mechanismDrivers;
  }

  get zones(): ZoneSupport | undefined {
    return this.drivers.find(({ zones }) => zones)?.zones;
  }

  /** Holds once the hosts of every driver are known. */
  get hostsKnown(): Condition {
    return allOf(this.drivers.flatMap(({ hostsKnown }) => hostsKnown ?? []));
  }

  get services(): string[] {
    return this.inUse.flatMap(({ services }) => services);
  }

  get modules(): (Type | DynamicModule)[] {
    return [
      ...this.inUse.flatMap((backend) => backend.modules?.(this.config) ?? []),
      ...this.servicePlugins.chosen.flatMap(({ module }) => module ?? []),
    ];
  }

  #chooseServicePlugins(): PluginBackends {
    const given = this.config.get(PluginOptions).service_plugins;
    const isNamed = ({ names }: PluginBackend): boolean => names.some((name) => given.includes(name));
    // Of two backends that run a plugin under the same name, the first in use gets it.
    const available = this.inUse
      .flatMap(({ servicePlugins = [] }) => servicePlugins)
      .filter(({ names }, index, all) => all.findIndex((each) => each.names[0] === names[0]) === index);
    const isLacking = ({ names }: PluginBackend): boolean => !available.some((each) => each.names[0] === names[0]);
    for (const backend of this.offered) {
      const named = backend.servicePlugins?.filter(isNamed).find(isLacking);
      if (!named) continue;
      const drivers = Object.keys(backend.mechanismDrivers).join(' or ');
      throw this.config.invalid(
        PluginOptions,
        'service_plugins',
        `names ${named.names[0]}, which needs ${drivers} in [ml2] mechanism_drivers`,
      );
    }
    return new PluginBackends(
      available.filter(isNamed),
      available,
      this.drivers.flatMap(({ aliases = [] }) => aliases),
    );
  }

  createSinks(rpc: RpcClient): ChangeSink[] {
    return this.offered
      .filter((backend) => backend.alwaysTakesChanges === true || this.uses(backend))
      .map(({ changeSink: Sink }) => new Sink(this.config, rpc));
  }
}

/** Provides `Backends` and the `Dispatcher` to every module of a service that changes objects. */
@Module({ imports: [BusModule] })
export class BackendsModule {
  static of(backends: Backends): DynamicModule {
    const createDispatcher = (db: Database, rpc: RpcClient, notifier: Notifier, config: Config) =>
      new Dispatcher(db, rpc, backends.createSinks(rpc), [
        ...(notifier.enabled ? [] : [NOTIFICATIONS]),
        ...(config.get(IronicOptions).enable_notifications ? [] : [IRONIC]),
      ]);
    return {
      module: BackendsModule,
      global: true,
      providers: [
        { provide: Backends, useValue: backends },
        { provide: PluginBackends, useValue: backends.servicePlugins },
        { provide: Dispatcher, inject: [Database, RpcClient, Notifier, Config], useFactory: createDispatcher },
      ],
      exports: [Backends, PluginBackends, Dispatcher],
    };
  }
}
