export { attempt } from './attempt.js';
export { batch } from './batch.js';
export { campaign } from './campaign.js';
export { run } from './run.js';
