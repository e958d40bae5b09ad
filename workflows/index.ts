export { attempt } from './attempt.js';
export { run } from './run.js';
