// Moving pieces by mouse, touch and keyboard. A piece that is moved is loose until game.js lays it.

const $ = (id) => document.getElementById(id);
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/** Let the player move the table's pieces, and call `moved` each time that they do. */
export function listen(table, moved) {
  const pieceOf = (event) => table.pieces.find((piece) => piece.node.contains(event.target));
  let press = null;

  function changed() {
    table.draw();
    moved();
  }

  /** The chosen piece, or else the next that needs work. Never one that has just been laid. */
  function inHand() {
    const next = (state) => table.pieces.find((piece) => piece.state === state);
    table.choose(table.chosen ?? next("loose") ?? next("tray") ?? table.pieces[0]);
    return table.chosen;
  }

  function reorient(move) {
    const piece = inHand();
    piece[move]();
    if (piece.state === "laid") piece.state = "loose";
    changed();
  }

  function nudge([down, across]) {
    const piece = inHand(), to = { x: piece.x + across, y: piece.y + down };
    if (piece.state === "tray") Object.assign(piece, table.middle);
    else if (table.isOverBoard(to)) Object.assign(piece, to);
    piece.corner = piece.corner.map(Math.round);
    piece.state = "loose";
    table.steered = piece;
    changed();
  }

  function letGo(state) {
    table.chosen.state = state;
    table.steered = null;
    if (state === "laid") table.chosen = null;
    changed();
  }

  $("turn").onclick = () => reorient("turn");
  $("flip").onclick = () => reorient("flip");

  // Mouse and touch

  $("table").addEventListener("pointerdown", (event) => {
    const piece = pieceOf(event);
    if (!table.open || !piece || press) return;
    event.preventDefault();
    const start = table.pointOf(event), again = piece === table.chosen;
    table.choose(piece);
    table.steered = null;
    if (event.button === 2) return reorient("flip");
    press = { piece, again, start, x: piece.x - start.x, y: piece.y - start.y, pointer: event.pointerId };
    $("table").setPointerCapture(event.pointerId);
  });

  $("table").addEventListener("pointermove", (event) => {
    if (press?.pointer !== event.pointerId || press.piece !== table.chosen) return;
    const { piece, start } = press, { x, y } = table.pointOf(event);
    if (!table.dragged && Math.hypot(x - start.x, y - start.y) < 0.2) return; // Still a tap.
    table.dragged = Object.assign(piece, { state: "loose", x: x + press.x, y: y + press.y });
    changed();
  });

  for (const ending of ["pointerup", "pointercancel"]) {
    $("table").addEventListener(ending, (event) => {
      if (press?.pointer !== event.pointerId) return;
      const { piece, again } = press, dragged = table.dragged;
      press = table.dragged = null;
      if (dragged) changed();
      else if (again && piece === table.chosen && ending === "pointerup") reorient("turn");
    });
  }

  $("table").addEventListener("contextmenu", (event) => event.preventDefault());

  // Keyboard

  document.addEventListener("focusin", (event) => {
    if (!table.open || !pieceOf(event)) return;
    table.chosen = pieceOf(event);
    table.draw();
  });

  document.addEventListener("keydown", (event) => {
    const key = keyOf(event), piece = table.chosen, numbered = table.pieces[Number(key) - 1];
    const enter = (key === "Enter" || key === " ") && !event.target.closest("button");
    if (!table.open) return;
    if (key === "r" || key === "f") reorient(key === "r" ? "turn" : "flip");
    else if (table.dragged) return;
    else if (numbered) table.choose(numbered);
    else if (key in ARROWS) nudge(ARROWS[key]);
    else if (enter && piece?.state === "tray") nudge([0, 0]);
    else if (enter && piece) letGo(piece.state);
    else if (key === "Escape" && piece) letGo("tray");
    else return;
    event.preventDefault();
  });
}

/** The key that was pressed, or "" if it is not meant for the game. */
export function keyOf(event) {
  if (document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return "";
  return event.key.length === 1 ? event.key.toLowerCase() : event.key;
}
