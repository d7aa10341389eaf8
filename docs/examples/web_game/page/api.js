// Requests to the server, one at a time.

const PATIENCE_MS = 5000;

/** A GET, or with a body a POST. An error has a `status`, which is 0 if no answer came. */
export async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, { ...(body && post), signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);
  const answer = await response?.json().catch(() => undefined);
  if (response?.ok && answer !== undefined) return answer;
  if (!response || response.ok || response.status >= 500) {
    throw Object.assign(new Error("The server does not answer. Trying again…"), { status: 0 });
  }
  // A link that is cut short can name a path that the server answers with a page, not with JSON.
  const message = answer?.detail ?? `The server refused that, with status ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status, reason: answer?.reason });
}

let queue = Promise.resolve();
export let waiting = 0;

/** Run jobs one after another, so that each sees what the last one left. */
export function inTurn(job, onError) {
  waiting += 1;
  document.body.ariaBusy = true;
  queue = queue.then(job).catch(onError).finally(() => (document.body.ariaBusy = --waiting > 0));
}

const randomName = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** This page's name, by which the server tells it from the player's other tabs. */
export const tab = randomName();

/** This browser's secret, by which the server knows its seats. */
export let guest = history.state?.guest ?? randomName();
try {
  guest = localStorage.guest ??= guest;
} catch {
  // With no storage, the tab's history keeps the secret through a reload.
}
