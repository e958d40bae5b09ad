import { userInfo } from 'node:os';

/** A container often runs as a uid that has no name. It then goes by the number. */
export function loginName(): string {
  try {
    return userInfo().username;
  } catch {
    return String(process.getuid?.());
  }
}
