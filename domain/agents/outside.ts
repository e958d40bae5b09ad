import { z } from 'zod';
import { path } from '../suite/fields.js';

export const commandAgent = z.strictObject({
  command: z.array(z.string()).min(1),
  mounts: z.array(path).default([]),
});

/** Agents that are somebody else's program, and serve every case kind. */
export const outsideAgents = [commandAgent] as const;
