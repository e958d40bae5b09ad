import { hostname } from 'node:os';

/** How this process is named in traces and in Temporal. */
export const workerIdentity = `${process.pid}@${hostname()}`;

/** True only where we can tell: the identity names a process of this machine that no longer exists. */
export function isKnownDead(identity: string): boolean {
  const [pid, host] = identity.split('@');
  if (host !== hostname()) return false;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
