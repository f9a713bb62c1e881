const MIN_SECRET_LENGTH = 3;

/** An adapter's error, fit for the log: its message may quote a tender, a credential or a provider's reply. */
export function redacted(error: unknown, ...secrets: readonly unknown[]): Error {
  const { name, message, stack = '' } = error instanceof Error ? error : new Error(String(error));
  const known = secrets.flatMap(textsIn).sort((a, b) => b.length - a.length);
  const safe = known
    .reduce((text, secret) => text.replaceAll(secret, '…'), message)
    .replace(/".*"/s, '"…"')
    .replace(/\S+@\S+|\d[\d -]{5,}|[\w+/=-]{32,}/g, '…');
  const frames = stack.slice(stack.indexOf(message) + message.length);
  return Object.assign(new Error(safe), { stack: `${name}: ${safe}${frames}` });
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return value.length < MIN_SECRET_LENGTH ? [] : [value, ...quotedIn(value)];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** Payment data is JSON, and an error may quote one value of it. */
function quotedIn(text: string): string[] {
  return [...text.matchAll(/:\s*"([^"]{3,})"/g)].map(([, value = '']) => value);
}
