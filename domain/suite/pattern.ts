import { RE2JS } from 're2js';
import { messageOf } from '../problems.js';

/** Why a user's pattern is not valid RE2, if it is not. */
export function patternProblem(pattern: string): { message: string; fix: string } | undefined {
  try {
    return void RE2JS.compile(pattern);
  } catch (error) {
    return { message: messageOf(error), fix: 'RE2 has no lookaround and no backreferences' };
  }
}
