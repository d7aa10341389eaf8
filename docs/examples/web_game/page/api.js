// Requests to the server, one at a time.

const PATIENCE_MS = 5000;

/** A GET, or with a body a POST. An error has a `status`, which is 0 if no answer came. */
export async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const [status, answer] = await fetch(path, { ...(body && post), signal: AbortSignal.timeout(PATIENCE_MS) })
    .then(async (response) => [response.status, await response.json()])
    .catch(() => [0, { detail: "The server does not answer. Trying again…" }]);
  if (status !== 200) throw Object.assign(new Error(answer.detail), { status, reason: answer.reason });
  return answer;
}

let queue = Promise.resolve();
export let waiting = 0;

/** Run jobs one after another, so that each sees what the last one left. */
export function inTurn(job, onError) {
  waiting += 1;
  document.body.ariaBusy = true;
  queue = queue.then(job).catch(onError).finally(() => (document.body.ariaBusy = --waiting > 0));
}

/** This browser's secret, by which the server knows its seats. With no storage it lasts as long as the page. */
export let guest = crypto.getRandomValues(new Uint32Array(4)).join("-");
try {
  guest = localStorage.guest ??= guest;
} catch {
  // The address still holds the seat.
}
