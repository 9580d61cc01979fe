import type { PortForwardingRow } from '@deuteron/model';
import { BadRequest, Invalid, quoted, type Type } from '@deuteron/platform/rest';

/** Both ends are included. */
export interface PortRange {
  readonly start: number;
  readonly end: number;
}

const LAST_PORT = 65_535;

/** `80`, or `8000:8009`. */
export const portRange: Type<PortRange> = {
  schema: { type: 'string', pattern: '^\\d+(:\\d+)?$' },
  fromQuery: (value) => formatRange(portRange.parse(value)),
  parse(value) {
    const spelling = typeof value === 'string' || typeof value === 'number' ? String(value) : '';
    const [, first, last = first] = /^(\d{1,5})(?::(\d{1,5}))?$/.exec(spelling.trim()) ?? [];
    const [start, end] = [Number(first), Number(last)];
    if (start >= 1 && start <= end && end <= LAST_PORT) return { start, end };
    throw new Invalid(`must be a port from 1 to ${LAST_PORT} or a rising range such as 80:89, not ${quoted(value)}`);
  },
};

export function formatRange({ start, end }: PortRange): string {
  return `${start}:${end}`;
}

export function sizeOf({ start, end }: PortRange): number {
  return end - start + 1;
}

export function singlePort({ start, end }: PortRange): number | undefined {
  return start === end ? start : undefined;
}

export function externalPorts(row: PortForwardingRow): PortRange {
  return { start: row.external_port_start, end: row.external_port_end };
}

export function internalPorts(row: PortForwardingRow): PortRange {
  return { start: row.internal_port_start, end: row.internal_port_end };
}

/** One side of a forwarding, which a request gives as a port or as a range, or leaves as it is. */
export function requestedPorts(
  side: 'external' | 'internal',
  port: number | null | undefined,
  range: PortRange | null | undefined,
  present?: PortRange,
): PortRange {
  if (port && range && singlePort(range) !== port)
    throw new BadRequest(`${side}_port and ${side}_port_range disagree: give one of them.`);
  const ports = port ? { start: port, end: port } : (range ?? present);
  if (!ports) throw new BadRequest(`A port forwarding needs an ${side}_port or an ${side}_port_range.`);
  return ports;
}
