// Keeps the page and the server in step. There are no rules here: the server says what fits and
// who scores. `sync` can run any number of times, so a lost request is made good by the next.

import { guest, inTurn, request, tab, waiting } from "./api.js";
import { keyOf, listen } from "./hands.js";
import { canPlay, news, showPanel, showSeats, write } from "./panel.js";
import { Table } from "./table.js";

const $ = (id) => document.getElementById(id);
const POLL_MS = 300;
const table = new Table();

let view = null; // The server's latest word on the game.
let saved = ""; // The tiles, when the page and the server last agreed on them.
let note = ""; // Said in place of the news, until something else happens.
let paused = false; // The server knows that the player is not looking.
let behind = false; // A tile has moved since `sync` last began.

let seat = ""; // The key of the seat that is being played.

/** The address after "#", without what mail and chat do to a link: escapes, tracking, a full stop. */
function address() {
  const [link] = unescape(location.hash.slice(1)).split(/[?&#]/);
  return link.replace(/[^\w=-]/g, "").slice(0, 100);
}

/** Ask the server about the invitation or the seat in the address. With a body, take it. */
function knock(body) {
  const path = address().startsWith("join=") ? address().replace("join=", "/invites/") : `/seats/${address()}`;
  return request(`${path}?guest=${guest}`, body);
}

const ask = (path, body) => request(`/games/${seat}${path}`, body);
const poll = () => ask(`?tab=${tab}`);
const text = JSON.stringify;

// Keeping in step

async function sync() {
  behind = false;
  if (!seat && location.hash && !document.querySelector("dialog[open]")) await look();
  if (!seat) return;
  if (document.hidden || $("setup").open) {
    if (paused) return;
    await save(); // A move made just before the player looked away still counts.
    await ask(`/pause?tab=${tab}`, {});
    paused = true;
    return;
  }
  paused = false;
  await save();
  show(await poll());
}

/** Send the tiles if they have moved, and claim if they are all laid. */
async function save() {
  if (!canPlay(view)) return;
  await layLoosePieces();
  const layout = text(table);
  const full = table.laid.length === table.pieces.length;
  if (!full && layout === saved) return;
  const next = await ask(`/${full ? "claim" : "layout"}?task=${view.task}`, table);
  saved = layout;
  view.laid = next.laid; // The change is our own, so there is nothing to follow.
  view.tray = next.tray;
  show(next);
}

/** Lay each loose piece that fits where it is. One that is being dragged only casts a shadow. */
async function layLoosePieces() {
  for (const piece of table.loose) {
    const question = () => {
      const drift = piece.corner.map((value) => value - Math.round(value));
      return { laid: table.laid, held: piece, drift };
    };
    const asked = text(question());
    if (piece.state !== "loose" || asked === piece.misfit) continue;
    const spot = await ask(`/snap?task=${view.task}`, question());
    if (piece === table.dragged) table.showShadow(piece, spot);
    else if (piece.state !== "loose" || asked !== text(question())) continue; // It has moved on.
    else if (spot) table.lay(piece, { ...piece.toJSON().pose, offset: spot.pose.offset });
    else if (table.isOverBoard(piece)) piece.misfit = asked;
    else piece.state = "tray";
    table.draw();
  }
}

function show(next) {
  const before = view, { region, puzzle, task } = next.ended ?? next;
  const tiles = (view) => (view.answer.length ? view.answer : view.laid);
  const fresh = !before || (before.ended ?? before).task !== task;
  view = next;
  if (fresh) table.deal(region, puzzle?.tiles ?? []);
  const turned = fresh || text(before.tray) !== text(view.tray);
  if (turned || text(tiles(before)) !== text(tiles(view)) || table.open !== canPlay(view)) {
    table.follow(fresh || view.answer.length ? [] : before.laid, tiles(view), canPlay(view));
    if (fresh && canPlay(view)) table.scatter(view.loose);
    if (turned && canPlay(view)) table.turnTray(view.tray);
    saved = table.agreesWith(view) ? text(table) : "";
    note = "";
  }
  table.open = canPlay(view);
  if (before?.moves !== view.moves || text(before.agreed) !== text(view.agreed) || before.away !== view.away) note = "";
  if (before?.phase !== view.phase) $("table").focus(); // Not a button, which a late Enter would press.
  showPanel(view);
  const misfit = table.loose.some((piece) => piece.misfit && piece !== table.dragged);
  write("status", note || (misfit && !view.away && !view.agreed.includes(true) ? "A dashed tile does not fit there." : news(view)));
}

function setAddress(link) {
  history.replaceState({ guest }, "", link ? `#${link}` : location.pathname);
}

/** Play the seat with this key, or none. It goes in the address, so that a reload resumes. */
function sit(key) {
  setAddress(key);
  seat = key;
  view = null;
  paused = false;
  table.open = false;
  for (const button of document.querySelectorAll("nav button:not(#new)")) button.disabled = true;
}

/** Opening a link takes no seat, for its sender may only be checking it, or have sent the wrong one. */
async function look() {
  const { key, invite, side } = await knock();
  if (key) return sit(key);
  if (invite) {
    setAddress(`join=${invite}`); // A host has sent their own address in place of the invitation.
    return look();
  }
  write("status", "");
  write("welcome-side", side ?? "");
  $(side ? "welcome" : "occupied").showModal();
}

function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

const LOST = {
  "no-game": "That game is gone: the server has restarted, or forgotten it.",
  replaced: "That seat is no longer yours: you were away, and your friend has invited someone to take it. To play on, ask them for a new link.",
  taken: "That invitation has been used already, or taken back. Ask your friend for a new link.",
};

async function report(error) {
  if (error.status === 404 || error.reason === "taken") {
    sit("");
    closeDialogs();
    const why = LOST[error.reason] ?? "That link is damaged. Copy the whole of it, or ask for it again.";
    write("status", why);
    openSetup(why);
  } else if (error.reason === "full") {
    write("why", "The server is full. Please try again in a few minutes.");
  } else if (error.reason === "declined") {
    write("status", (note = `No: ${error.message}.`));
    $("status").animate({ color: ["var(--accent)", "var(--accent)", "var(--ink)"] }, 1500); // The words may be the same.
  } else if (error.status === 409) {
    await poll().then(show, report); // The game has moved on.
  } else if ("status" in error) write("status", error.message);
  else reportError(error);
}

/** Something that the player asks for once. If it is lost, they are told. */
function act(job) {
  note = "";
  inTurn(job, (error) => {
    if (error.status !== 0) return report(error);
    note = "The server did not answer. Please try that again.";
    write(document.querySelector("dialog[open] [role=alert]")?.id ?? "status", note);
  });
}

listen(table, () => {
  note = "";
  if (!behind) inTurn(sync, report);
  behind = true;
});

// Buttons. Each names the moment at which it was pressed, so a late one is refused.

const move = (path) => act(async () => show(await ask(path, {})));

$("roll").onclick = () => move(`/roll?moves=${view.moves}`);
$("give-up").onclick = () => move(`/give-up?task=${view.task}&agree=${!view.agreed[view.player]}`);
$("rematch").onclick = () => move("/rematch");
$("invite-again").onclick = () => move(`/invite?open=${!view.invite}`);
$("hint").onclick = () => {
  const path = `/hint?task=${view.task}`;
  act(async () => {
    const { remove } = await ask(path, { laid: table.laid });
    show(await poll());
    note = remove.length ? "That led nowhere, so try this." : "This one goes here.";
    await sync();
  });
};
$("copy").onclick = () => {
  $("invite").select();
  const copied = document.execCommand("copy"); // navigator.clipboard needs HTTPS.
  write("copied", copied ? "Copied." : "This browser will not copy it. The link is selected: copy it by hand.");
  $("copied").animate({ opacity: [0, 1] }, 300); // The words may be the same.
};

document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (!event.repeat) document.querySelector(`[aria-keyshortcuts="${CSS.escape(keyOf(event))}"]`)?.click();
});

/** A double click is one press, whatever has come under the pointer since its first half. */
function ignoreRepeat(event) {
  if (event.detail < 2 || !event.target.closest("button:not(.repeats)")) return;
  event.preventDefault();
  event.stopPropagation();
}
document.addEventListener("click", ignoreRepeat, { capture: true });

// A new game

function openSetup(why) {
  write("why", why);
  $("cancel").hidden = !seat;
  $("setup").showModal();
  request(`/seats?guest=${guest}`).then(({ seats }) => showSeats(seats.filter(({ key }) => key !== seat)), () => showSeats([]));
}

$("new").onclick = () => {
  openSetup(view?.phase !== "race" ? "" : view.opponent === "computer" ? "The computer waits for you." : "Your friend races on!");
  inTurn(sync, report);
};
$("cancel").onclick = () => $("setup").close();

// With no game behind it, a dialog that is closed comes back. The other two do so by `sync`.
$("setup").onclose = () => seat || $("setup").open || $("setup").showModal();

$("setup").addEventListener("submit", (event) => {
  event.preventDefault();
  const form = new FormData(event.target);
  const settings = { ...Object.fromEntries(form), speed: Number(form.get("speed")), handicap: form.has("handicap") };
  act(async () => {
    if (!$("setup").open) return; // Pressed twice.
    const { key } = await request(`/games?guest=${guest}`, settings);
    leave();
    sit(key);
    $("setup").close();
    await sync();
  });
});

$("join").onclick = $("mine").onclick = () => act(async () => {
  if (!seat) sit((await knock({})).key);
  closeDialogs();
  await sync();
});
$("decline").onclick = $("not-mine").onclick = () => location.assign(location.pathname);

// Coming and going. A beacon outlives the page, so the computer also waits through a reload.

function leave() {
  if (!seat) return;
  const path = `/games/${seat}/leave?tab=${tab}`;
  if (canPlay(view) && text(table) !== saved) {
    navigator.sendBeacon(`${path}&task=${view.task}`, new Blob([text(table)], { type: "application/json" }));
  } else navigator.sendBeacon(path);
}

// A hidden tab's timers may be slowed or stopped, so nothing here waits for the next poll.
addEventListener("visibilitychange", () => {
  if (seat && document.hidden) navigator.sendBeacon(`/games/${seat}/pause?tab=${tab}`);
  inTurn(sync, report);
});
addEventListener("pagehide", leave);
addEventListener("hashchange", () => location.reload());
setInterval(() => waiting || inTurn(sync, report), POLL_MS);
if (location.hash) inTurn(sync, report);
else {
  write("status", "");
  openSetup("");
}
