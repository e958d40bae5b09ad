// Lets `npm start` and `npm test` work on a fresh clone, and after a pull that changed the lock file.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  execFileSync('npm', ['ci', '--ignore-scripts'], { stdio: ['ignore', 2, 2] });
}
