import { once } from 'node:events';
import { type Env, openServices } from '../../adapters/services.js';
import { withEngine } from '../../adapters/temporal/engine.js';
import { sharedRouting } from '../../adapters/temporal/queues.js';

export interface WorkOptions {
  /** How many steps it runs at once, on each queue. */
  slots?: number;
  /** Makes it hand its work over and resolve. */
  signal: AbortSignal;
  onReady?(queues: string[]): void;
  env?: Env;
}

/** Serves the shared task queues. */
export async function work({ slots = 32, signal, onReady, env }: WorkOptions): Promise<void> {
  const services = await openServices(env);
  const { main, machine } = sharedRouting(services.env);
  const queues = [
    { name: main, slots, workflows: true },
    { name: machine, slots, workflows: false },
  ];
  const { withWorker } = await import('../../workers/worker.js');
  await withEngine(services, (engine) =>
    withWorker(services, engine, { queues, graceMs: 25_000 }, async () => {
      onReady?.([main, machine]);
      if (!signal.aborted) await once(signal, 'abort');
    }),
  );
}
