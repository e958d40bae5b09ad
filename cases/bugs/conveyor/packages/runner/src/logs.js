const MAX_LOG_LINES = 5000;

export function maskSecrets(text, secrets) {
  return Object.values(secrets)
    .filter(Boolean)
    .reduce((masked, secret) => masked.replace(new RegExp(secret, 'g'), '***'), text);
}

/** What is kept of a script's output. */
export function toLog(output, secrets) {
  const lines = maskSecrets(output, secrets).split('\n');
  if (lines.length <= MAX_LOG_LINES) return lines.join('\n');
  return [`[${lines.length - MAX_LOG_LINES} earlier lines dropped]`, ...lines.slice(-MAX_LOG_LINES)].join(
    '\n',
  );
}
