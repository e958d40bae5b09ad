import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { userCacheDir } from '../../../adapters/services.js';
import { presets } from '../../../domain/agents/presets.js';

export const versions = { codex: '0.177.3', 'claude-code': '2.1.358', 'gemini-cli': '0.72.0' };

/** A fresh install from the maker's npm package. One on PATH could be any version, and is somebody's own. */
export async function installCli(name) {
  const { npmPackage, bin } = presets[name];
  const folder = join(userCacheDir(process.env), 'test-agents', `${name}-${versions[name]}`);
  if (!existsSync(folder)) {
    await mkdir(dirname(folder), { recursive: true });
    const draft = await mkdtemp(`${folder}.`);
    // Claude Code's install script puts its binary in place. The others run without theirs.
    const flags = ['--no-audit', '--no-fund', `--ignore-scripts=${name !== 'claude-code'}`];
    try {
      await execa('npm', ['install', '--prefix', draft, ...flags, `${npmPackage}@${versions[name]}`], {
        cwd: draft,
      });
      await rename(draft, folder);
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }
  return join(folder, 'node_modules/.bin', bin);
}
