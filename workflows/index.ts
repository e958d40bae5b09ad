export { attempt } from './attempt.js';
export { campaign } from './campaign.js';
export { run } from './run.js';
