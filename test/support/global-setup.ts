import { execFileSync } from 'node:child_process';

// Many tests drive the built CLI, as a user would.
export default function build() {
  execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
}
