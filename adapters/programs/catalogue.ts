/** The conda-forge packages that provide the programs we run, at the versions that we test. */
export const packages = {
  'temporalio-cli=1.7.0': ['temporal'],
  'bubblewrap=0.11.1': ['bwrap'],
  'seaweedfs=4.18': ['weed'],
  'postgresql=17': ['postgres', 'initdb'],
  'kubernetes-client=1.34': ['kubectl'],
  'kubernetes-server=1.34': [
    'kube-apiserver',
    'kube-controller-manager',
    'kube-scheduler',
    'kubelet',
    'kube-proxy',
  ],
  etcd: ['etcd'],
  coredns: ['coredns'],
  jq: ['jq'],
  powershell: ['pwsh'],
} as const;

export type Program = (typeof packages)[keyof typeof packages][number];

export function packageOf(program: Program): string {
  const provides = ([, programs]: [string, readonly string[]]) => programs.includes(program);
  return Object.entries(packages).find(provides)?.[0] ?? program;
}
