import { type Command, InvalidArgumentError } from 'commander';
import type { ServeOptions } from '../../api/serve.js';
import { print, say } from '../output.js';

export function register(program: Command): void {
  program
    .command('serve')
    .description('Serve the API and the dashboard')
    .option('--port <n>', '0 takes any free port (default: 7700)', port)
    .option('--host <address>', 'any but loopback needs RETRIAL_API_TOKEN (default: 127.0.0.1)')
    .option('--allow-host <names...>', 'host names to answer to, besides localhost and addresses')
    .option('--worker', 'also work on runs and campaigns (the default with the embedded engine)')
    .option('--no-worker', 'leave that to `retrial worker`')
    .action(async ({ allowHost, ...flags }: ServeOptions & { allowHost?: string[] }) => {
      const { serve } = await import('../../api/serve.js');
      const server = await serve({ ...flags, allowedHosts: allowHost });
      for (const signal of ['SIGINT', 'SIGTERM'])
        process.once(signal, () => void server.close().catch(() => undefined));
      print(server.url);
      say(`The dashboard is at ${server.url}/ and the API at ${server.url}/api/v1/openapi.json`);
      if (server.uiUrl) say(`Temporal's UI is at ${server.uiUrl}`);
      await server.done;
    });
}

function port(text: string): number {
  if (!/^\d{1,5}$/.test(text.trim()) || Number(text) > 65_535)
    throw new InvalidArgumentError('Expected a port from 0 to 65535.');
  return Number(text);
}
