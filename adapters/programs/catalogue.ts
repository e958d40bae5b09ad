/** The conda-forge packages that provide the programs we run, at the versions that we test. */
export const packages = {
  'temporalio-cli=1.7.0': ['temporal'],
  'bubblewrap=0.11.1': ['bwrap'],
  'seaweedfs=4.18': ['weed'],
  'postgresql=17': ['postgres', 'initdb'],
  'kubernetes-client=1.34.3': ['kubectl'],
  'kubernetes-server=1.34.3': [
    'kube-apiserver',
    'kube-controller-manager',
    'kube-scheduler',
    'kubelet',
    'kube-proxy',
  ],
  'etcd=3.4.16': ['etcd'],
  'coredns=1.8.4': ['coredns'],
  jq: ['jq'],
  'powershell=7.6.6': ['pwsh'],
  'kubernetes-kind=0.31.0': ['kind'],
  'docker-compose=5.5.1': ['docker-compose'],
  'cfn-lint=1.47.1': ['cfn-lint'],
  'actionlint=1.7.12': ['actionlint'],
} as const;

export type Program = (typeof packages)[keyof typeof packages][number];

export function packageOf(program: Program): string {
  const provides = ([, programs]: [string, readonly string[]]) => programs.includes(program);
  return Object.entries(packages).find(provides)?.[0] ?? program;
}
