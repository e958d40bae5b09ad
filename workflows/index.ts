export { attempt } from './attempt.js';
export { campaign } from './campaign.js';
export { mine } from './mine.js';
export { run } from './run.js';
