import { z } from 'zod';

/** The suite's `sandbox:` key. */
export const sandboxSetting = z.enum(['bubblewrap', 'none']);

export type SandboxSetting = z.infer<typeof sandboxSetting>;

export function sandboxName(setting: SandboxSetting | undefined): string {
  return setting ?? 'bubblewrap';
}
