import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { onPath } from '../../../adapters/programs/programs.js';
import { nodeLibraries } from '../../../adapters/sandbox/mounts.js';

/** crun refuses a machine that has both versions of cgroups, so it is shown the second alone. */
const readOnlyCgroups = 'mount -t cgroup2 none /sys/fs/cgroup; mount -o remount,bind,ro /sys/fs/cgroup';

/**
 * Podman with its state in `dir` and its mounts in a namespace of its own. It gets no cgroups and no bridge,
 * so it changes nothing on the machine. With `ownNetwork`, what it takes for the machine's network is a namespace too.
 */
export async function privatePodman(dir, { ownNetwork = false } = {}) {
  const settings = {
    'containers.conf': `[containers]\ncgroups = "disabled"\ndefault_ulimits = []\ndefault_sysctls = []
[engine]\nruntime = "crun"\ncgroup_manager = "cgroupfs"\nevents_logger = "none"\nlock_type = "file"\ntmp_dir = "${dir}/tmp"
[network]\nnetwork_config_dir = "${dir}/networks"\n`,
    'storage.conf': `[storage]\ndriver = "overlay"\ngraphroot = "${dir}/images"\nrunroot = "${dir}/run"\nrootless_storage_path = "${dir}/images"\n`,
    'registries.conf': '',
  };
  for (const [name, text] of Object.entries(settings)) writeFileSync(join(dir, name), text);
  const env = {
    PATH: `${dir}/bin:${process.env.PATH}`,
    XDG_RUNTIME_DIR: dir,
    // Otherwise a build's steps would ask for cgroups.
    BUILDAH_ISOLATION: 'chroot',
    CONTAINERS_CONF: join(dir, 'containers.conf'),
    CONTAINERS_STORAGE_CONF: join(dir, 'storage.conf'),
    CONTAINERS_REGISTRIES_CONF: join(dir, 'registries.conf'),
  };
  const podman = (...args) => execa('podman', args, { env });
  if (process.getuid() === 0) return { env, podman, leave: await confine(dir, ownNetwork ? ['--net'] : []) };
  // Without root, Podman keeps a namespace by itself, in a process that a migration ends.
  await podman('unshare', 'unshare', '--cgroup', 'sh', '-ec', readOnlyCgroups);
  async function leave() {
    // The images' files belong to the containers' users, and some are read-only, so `dir` could not be deleted.
    await podman('unshare', 'sh', '-ec', 'chown -hR 0:0 "$0"; chmod -R u+rwX "$0"', `${dir}/images`);
    await podman('system', 'migrate');
  }
  return { env, podman, leave };
}

async function confine(dir, more) {
  const script = `mount -t tmpfs none /var/lib; mount -t tmpfs none /run; ${readOnlyCgroups}; echo; read _`;
  const holder = execa('unshare', ['--mount', '--cgroup', ...more, 'sh', '-ec', script], {
    reject: false,
    buffer: false,
  });
  await new Promise((resolve) => holder.stdout.once('data', resolve));
  const wrapper = join(dir, 'bin/podman');
  mkdirSync(dirname(wrapper));
  writeFileSync(
    wrapper,
    `#!/bin/sh\nexec nsenter -t ${holder.pid} --mount ${more.join(' ')} ${onPath('podman', process.env)} "$@"\n`,
  );
  chmodSync(wrapper, 0o755);
  return async () => {
    holder.stdin.end();
    await holder;
  };
}

/** Builds an image from this machine's BusyBox and Node, so that no registry is needed. */
export async function buildImage(podman, name, root) {
  await addNode(root);
  await cp(onPath('busybox', process.env), join(root, 'bin/busybox'), { dereference: true });
  for (const applet of (await execa('busybox', ['--list'], { lines: true })).stdout) {
    if (applet !== 'busybox') symlinkSync('busybox', join(root, 'bin', applet));
  }
  await importImage(podman, name, root);
}

/** Puts this Node at /bin/node of an image. One from conda looks for its libraries in ../lib, so those move with it. */
export async function addNode(root) {
  const prefix = resolve(process.execPath, '../..');
  await cp(process.execPath, join(root, 'bin/node'));
  for (const file of await nodeLibraries())
    await cp(file, join(root, file.replace(`${prefix}/lib/`, '/lib/')), { dereference: true });
}

export async function importImage(podman, name, root, ...changes) {
  await execa('tar', ['--owner=0', '--group=0', '-cf', `${root}.tar`, '-C', root, '.']);
  await podman('import', ...changes.flatMap((change) => ['--change', change]), `${root}.tar`, name);
}
