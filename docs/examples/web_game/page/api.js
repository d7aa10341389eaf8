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

/** Take up an invitation. This browser keeps a secret, with which it alone can use the link again. */
export function join(invite) {
  localStorage.guest ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
  return request(`/invites/${encodeURIComponent(invite)}?guest=${localStorage.guest}`, {});
}
