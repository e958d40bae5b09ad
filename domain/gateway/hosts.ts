/** The hosts that a sandbox may reach. */
import { z } from 'zod';

export interface Host {
  name: string;
  port?: number;
}

const webPorts = [80, 443];
/** A sandbox has no right to listen on the ports below this. */
const firstFreePort = 1024;

export const hostPattern = z
  .string()
  .trim()
  .refine(parseHost, {
    error: 'expected a host with no scheme or path, such as pypi.org, *.example.com or docs.internal:8443',
    abort: true,
  })
  .refine((text) => {
    const { name = '', port = 0 } = parseHost(text) ?? {};
    return !isLoopback(name) || port >= firstFreePort;
  }, `the worker's own address needs a port from ${firstFreePort} up, such as 127.0.0.1:9000`);

/** The name comes back as a URL spells it, so that two spellings of one host compare equal. */
export function parseHost(text: string): Host | undefined {
  const [, wildcard = '', written, port] = /^(\*\.)?([\p{L}\p{N}_.-]+)(?::(\d{1,5}))?$/u.exec(text) ?? [];
  if (!written || !URL.canParse(`http://${written}`) || Number(port) < 1 || Number(port) > 65_535)
    return undefined;
  const name = wildcard + new URL(`http://${written}`).hostname.replace(/\.$/, '');
  return { name, port: port ? Number(port) : undefined };
}

export function isLoopback(name: string): boolean {
  return name === 'localhost' || name === '127.0.0.1';
}

/** The entry of the list that allows a connection, if any. One that names no port allows 80 and 443. */
export function ruleFor(host: Required<Host>, patterns: readonly string[]): string | undefined {
  const name = host.name.replace(/\.$/, '');
  return patterns.find((pattern) => {
    const rule = parseHost(pattern);
    if (!rule || !(rule.port ? [rule.port] : webPorts).includes(host.port)) return false;
    return rule.name.startsWith('*.') ? name.endsWith(rule.name.slice(1)) : name === rule.name;
  });
}
