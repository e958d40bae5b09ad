import { findInstaller, findProgram, onPath } from '../../adapters/programs/programs.js';

/** For `describe.skipIf`: outside CI a missing requirement skips and says so; in CI it fails. */
export function lacks(what, present) {
  if (present) return false;
  if (process.env.CI) throw new Error(`${what} is missing, and CI skips nothing`);
  console.warn(`Skipping: ${what} is missing`);
  return true;
}

/** Programs that `requireProgram` finds or can install. */
export const lacksPrograms = (...programs) =>
  programs.some((program) => lacks(program, findProgram(program, process.env) ?? findInstaller(process.env)));

/** Programs that only the system provides. */
export const lacksOnPath = (...names) => names.some((name) => lacks(name, onPath(name, process.env)));
