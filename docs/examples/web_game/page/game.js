// Input and messages. There are no rules here: the server says what fits and who scores.

import { Table } from "./table.js";

const $ = (id) => document.getElementById(id);
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

let view = null; // The server's latest word on the game.
let table = null;
let drag = null;

const racing = () => view?.phase === "race";
const say = (words) => ($("status").textContent = words);

// Talking to the server

async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, body ? post : {});
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.detail), { status: response.status });
  return answer;
}

const ask = (path, body) => request(`/games/${location.hash.slice(1)}${path}`, body);
const refresh = async () => show(await ask(""));

let queue = Promise.resolve();
let waiting = 0;

/** Run jobs one after another, so that each sees the layout that the last one left. */
function inTurn(job) {
  waiting += 1;
  document.body.ariaBusy = true;
  queue = queue.then(job).catch(report).finally(() => (document.body.ariaBusy = --waiting > 0));
}

function report(error) {
  if (error.status === 409) return; // The computer was quicker, as the next refresh will show.
  if (error.status !== 404) return say(error.status ? error.message : "The server does not answer.");
  view = null;
  $("setup").showModal();
}

// Showing the game

function show(next) {
  const before = view;
  view = next;
  $("progress-1").value = view.progress;
  if (before?.moves === view.moves) return;

  $("table").classList.toggle("racing", racing());
  const newTask = racing() && (before?.phase !== "race" || before.tasks_left[0] !== view.tasks_left[0]);
  if (newTask || !before || view.last === "roll") table = new Table(view.region, view.puzzle?.tiles ?? []);
  if (!racing()) {
    drag = table.dragged = table.chosen = null;
    table.showShadow(null);
    for (const { tile, pose } of view.answer) table.named(tile)?.lay(pose);
    table.draw();
  }
  if (view.last === "roll" || !before) {
    $("board-name").textContent = `Board ${view.board}`;
    const die = (roll) => Object.assign(document.createElement("span"), { className: "die", textContent: roll });
    $("dice").replaceChildren(...view.rolls.map(die));
  }
  view.scores.forEach((score, player) => {
    $(`score-${player}`).textContent = "●".repeat(score) + "○".repeat(5 - score);
    $(`score-${player}`).ariaLabel = `${score} of 5 points`;
  });
  for (const button of document.querySelectorAll(".race")) button.hidden = !racing();
  $("roll").hidden = view.phase !== "roll";
  $("new").classList.toggle("main", view.phase === "over");
  if (!racing()) $(view.phase === "roll" ? "roll" : "new").focus();
  say(news());
}

function news() {
  const { phase, winner, scores, handicapped, tasks_left: left, last } = view;
  if (phase === "over") return `${winner === 0 ? "You win" : "The computer wins"}, ${scores[winner]} to ${scores[1 - winner]}!`;
  if (phase === "race") {
    if (left[0] === 2) return "You lead, so you have two tasks. This is the first.";
    if (left[1] === 2) return "The computer leads, so it has two tasks. Go!";
    if (handicapped === 0) return "One down. Now the task that scores!";
    if (handicapped === 1) return "The computer is on its second task.";
    return "Cover the board with all your tiles.";
  }
  if (last === "roll") return "That roll is the leader's extra task. Roll again for the one that scores.";
  if (last === "give_up") return "No point. Here is how it goes. Roll again for this board.";
  if (last === "claim") return view.answer.length ? "The computer scores. Here is how it goes." : "Ubongo! You scored.";
  return "Roll the die to get your tiles.";
}

// Moving pieces

function choose(piece) {
  table.chosen = piece;
  if (piece.node.nextSibling) $("pieces").append(piece.node); // To the front.
  piece.node.focus({ preventScroll: true });
  table.draw();
}

/** The spot that a piece would snap to, or null. */
function spotFor(piece) {
  const drift = piece.corner.map((value) => value - Math.round(value));
  return ask("/snap", { laid: table.laid, held: piece, drift });
}

function drop(piece) {
  const pieces = table.pieces, here = JSON.stringify(piece);
  const untouched = () =>
    racing() && table.pieces === pieces && piece.state === "loose" && piece !== table.dragged && JSON.stringify(piece) === here;
  inTurn(async () => {
    const spot = untouched() && (await spotFor(piece));
    if (!untouched()) return;
    if (spot) piece.corner = spot.pose.offset;
    piece.state = spot ? "laid" : table.isOverBoard(piece) ? "loose" : "tray";
    say(piece.state === "loose" ? "It does not fit there. Move it, turn it or flip it." : news());
    await claimIfDone();
  });
}

async function claimIfDone() {
  table.draw();
  if (table.laid.length === table.pieces.length) show(await ask("/claim", { laid: table.laid }));
}

/** Turn or flip the chosen piece where it is. */
function reorient(move, { settle }) {
  if (!table.chosen) choose(table.pieces.find((piece) => piece.state !== "laid") ?? table.pieces[0]);
  const piece = table.chosen;
  piece[move]();
  if (piece.state !== "tray") piece.state = "loose";
  table.showShadow(null);
  table.draw();
  if (settle && piece.state === "loose" && !table.dragged) drop(piece);
}

function nudge(piece, [down, across]) {
  if (piece.state === "tray") Object.assign(piece, table.middle);
  else if (table.isOverBoard({ x: piece.x + across, y: piece.y + down })) {
    piece.x += across;
    piece.y += down;
  }
  piece.corner = piece.corner.map(Math.round);
  piece.state = "loose";
  table.draw();
}

async function hint() {
  if (!racing()) return;
  const { remove, place } = await ask("/hint", { laid: table.laid });
  drag = table.dragged = null;
  for (const piece of table.pieces) {
    if (piece.state === "loose" || remove.includes(piece.tile.name)) piece.state = "tray";
  }
  if (place) table.named(place.tile).lay(place.pose);
  say(`${remove.length ? "That led nowhere, so try this." : "This one goes here."} The computer gains a little time.`);
  await claimIfDone();
}

// Mouse and touch

const pieceOf = (event) => table?.pieces.find((piece) => piece.node.contains(event.target));

$("table").addEventListener("pointerdown", (event) => {
  const piece = pieceOf(event);
  if (!racing() || !piece || drag) return;
  event.preventDefault();
  choose(piece);
  if (event.button === 2) return reorient("flip", { settle: true });
  const start = table.pointOf(event);
  drag = { piece, start, x: piece.x - start.x, y: piece.y - start.y, pointer: event.pointerId };
  $("table").setPointerCapture(event.pointerId);
});

$("table").addEventListener("pointermove", (event) => {
  if (drag?.pointer !== event.pointerId) return;
  const { piece, start } = drag, { x, y } = table.pointOf(event);
  if (!table.dragged && Math.hypot(x - start.x, y - start.y) < 0.2) return; // Still a tap.
  table.dragged = Object.assign(piece, { state: "loose", x: x + drag.x, y: y + drag.y });
  table.draw();
  if (waiting) return;
  inTurn(async () => {
    const spot = await spotFor(piece);
    if (table.dragged === piece) table.showShadow(piece, spot);
  });
});

for (const ending of ["pointerup", "pointercancel"]) {
  $("table").addEventListener(ending, (event) => {
    if (drag?.pointer !== event.pointerId) return;
    const piece = table.dragged;
    drag = table.dragged = null;
    table.showShadow(null);
    if (piece) drop(piece);
    else if (ending === "pointerup") reorient("turn", { settle: true });
  });
}

$("table").addEventListener("contextmenu", (event) => event.preventDefault());

// Keyboard

$("pieces").addEventListener("focusin", (event) => {
  if (!racing()) return;
  table.chosen = pieceOf(event);
  table.draw();
});

document.addEventListener("keydown", (event) => {
  if (!racing() || $("setup").open || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const piece = table.chosen, numbered = table.pieces[Number(key) - 1];
  if (numbered) choose(numbered);
  else if (key === "r" || key === "f") reorient(key === "r" ? "turn" : "flip", { settle: false });
  else if (key === "h" && !event.repeat) inTurn(hint);
  else if (!piece || drag) return;
  else if (key in ARROWS) {
    choose(piece);
    nudge(piece, ARROWS[key]);
  } else if ((key === "Enter" || key === " ") && !event.target.closest("button")) {
    if (piece.state === "tray") nudge(piece, [0, 0]);
    else drop(piece);
  } else if (key === "Escape") {
    piece.state = "tray";
    table.draw();
  } else return;
  event.preventDefault();
});

// Buttons

$("roll").onclick = () => inTurn(async () => show(await ask("/roll", {})));
$("give-up").onclick = () => inTurn(async () => show(await ask("/give-up", {})));
$("turn").onclick = () => reorient("turn", { settle: true });
$("flip").onclick = () => reorient("flip", { settle: true });
$("hint").onclick = () => inTurn(hint);
$("new").onclick = () => $("setup").showModal();

$("setup").addEventListener("submit", (event) => {
  const form = new FormData(event.target);
  const settings = { side: form.get("side"), speed: Number(form.get("speed")), handicap: form.has("handicap") };
  inTurn(async () => {
    history.replaceState(null, "", `#${(await request("/games", settings)).key}`); // A reload resumes.
    view = null;
    await refresh();
  });
});

new ResizeObserver(() => table?.arrange()).observe($("table"));
setInterval(() => racing() && !waiting && inTurn(refresh), 400);
if (location.hash) inTurn(refresh);
else $("setup").showModal();
