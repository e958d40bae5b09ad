export const publicRegistries = [
  'docker.io',
  'registry.k8s.io',
  'k8s.gcr.io',
  'gcr.io',
  'ghcr.io',
  'quay.io',
];

const pulledFrom = /failed to pull and unpack image "([^/"]+)\//i;
const outage =
  /dial tcp|no such host|i\/o timeout|TLS handshake|connection (refused|reset)|: EOF|Bad Gateway|Service Unavailable|Too Many Requests|toomanyrequests/i;

/**
 * Whether a cluster's event says that a public registry could not be reached. An image that does not
 * exist, or a registry that the agent made up, is the agent's mistake.
 */
export function isRegistryOutage(message: string): boolean {
  return publicRegistries.includes(pulledFrom.exec(message)?.[1] ?? '') && outage.test(message);
}
