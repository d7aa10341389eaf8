// The drawing: a region, a tray and pieces. Lengths are in cells, and the region's own
// coordinates are the drawing's, so cell (row, col) is the unit square at x = col, y = row.

const $ = (id) => document.getElementById(id);
const SLOT = 2.9; // The side of a piece's place in the tray.
const TRAY_SCALE = 0.62;
const SHADES = ["white 0%", "white 50%", "black 40%"]; // For the tiles of a task that share a colour.

function add(parent, tag, attributes = {}) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return parent.appendChild(node);
}

const pathOf = (outline) => outline.flat().map((ring) => `M${ring.join("L")}Z`).join("");

function boxOf(cells) {
  const rows = cells.map(([row]) => row), cols = cells.map(([, col]) => col);
  const x = Math.min(...cols), y = Math.min(...rows);
  return { x, y, width: Math.max(...cols) + 1 - x, height: Math.max(...rows) + 1 - y };
}

/** A tile that is in the "tray", "loose" above the board, or "laid". x and y are its middle. */
class Piece {
  state = "tray";
  angle = 0; // Both only ever change by a step, so that CSS animates the short way round.
  mirror = 1;
  misfit = null; // What the server was last asked, if it then had no spot for this piece.

  constructor(tile, shade) {
    this.tile = tile;
    this.box = boxOf(tile.cells);
    this.node = add($("pieces"), "g", { role: "button", "data-tile": tile.name });
    this.body = add(this.node, "g", { class: "body" });
    const { width, height } = this.box, d = pathOf(tile.outline);
    add(this.body, "rect", { class: "grip", width, height });
    add(this.body, "path", { d, class: "face", fill: `color-mix(in srgb, ${tile.fill}, ${shade})` });
    for (const [y, x] of tile.cells) add(this.body, "rect", { class: "cell", x, y, width: 1, height: 1 });
    add(add(this.body, "clipPath", { id: `inside-${tile.name}` }), "path", { d });
    add(this.body, "path", { d, class: "rim", "clip-path": `url(#inside-${tile.name})` });
    add(this.body, "path", { d, class: "edge" });
  }

  get turns() {
    return (((this.angle * this.mirror) / 90) % 4 + 4) % 4;
  }

  /** The top left corner of its bounding box, as [row, col]. It may be fractional. */
  get corner() {
    const [height, width] = this.size;
    return [this.y - height / 2, this.x - width / 2];
  }

  set corner([row, col]) {
    const [height, width] = this.size;
    [this.y, this.x] = [row + height / 2, col + width / 2];
  }

  get size() {
    const { width, height } = this.box;
    return this.turns % 2 ? [width, height] : [height, width];
  }

  /** What the server reads: the name, and the pose on the nearest whole cell. */
  toJSON() {
    const pose = { turns: this.turns, flipped: this.mirror < 0, offset: this.corner.map(Math.round) };
    return { tile: this.tile.name, pose };
  }

  turn() {
    this.angle += 90 * this.mirror;
  }

  flip() {
    this.mirror *= -1;
  }

  orient({ turns, flipped }) {
    if (flipped !== this.mirror < 0) this.flip();
    while (this.turns !== turns) this.turn();
  }

  lay({ turns, flipped, offset }) {
    this.orient({ turns, flipped });
    this.corner = offset;
    this.state = "laid";
    this.misfit = null;
  }

  get transform() {
    const { width, height } = this.box;
    return `scaleX(${this.mirror}) rotate(${this.angle}deg) translate(${-width / 2}px, ${-height / 2}px)`;
  }
}

export class Table {
  pieces = [];
  chosen = null;
  dragged = null;
  steered = null; // By the arrow keys. It stays chosen, even over a spot where it fits.
  #open = false;
  #handled = []; // The pieces, with the one that was picked up last at the end.

  constructor() {
    new ResizeObserver(() => this.box && this.arrange()).observe($("table"));
  }

  /** Whether the pieces may be moved. */
  get open() {
    return this.#open;
  }

  set open(open) {
    this.#open = open;
    if (!open) this.chosen = this.dragged = null;
    this.draw();
  }

  deal(region, tiles) {
    $("region").replaceChildren();
    $("pieces").replaceChildren();
    for (const [y, x] of region.cells) add($("region"), "rect", { x, y, width: 1, height: 1 });
    add($("region"), "path", { d: pathOf(region.outline) });
    this.box = boxOf(region.cells);
    this.middle = { x: this.box.x + this.box.width / 2, y: this.box.y + this.box.height / 2 };
    const alike = (tile) => tiles.filter((other) => other.fill === tile.fill);
    this.pieces = tiles.map((tile) => new Piece(tile, SHADES[alike(tile).indexOf(tile) % SHADES.length]));
    this.#handled = [...this.pieces];
    this.chosen = this.dragged = null;
    this.arrange();
  }

  /** Put the tray beside the region on a wide screen, and below it on a tall one. */
  arrange() {
    const wide = $("table").clientWidth > $("table").clientHeight;
    const side = Math.max(this.box.width, this.box.height, 6) + 1;
    const columns = this.pieces.length > 4 ? 3 : 2;
    const width = columns * SLOT, height = 2 * SLOT, { x, y } = this.middle;
    const tray = wide
      ? { x: x + side / 2 + 0.3, y: y - height / 2, width, height }
      : { x: x - width / 2, y: y + side / 2, width, height };
    for (const [name, value] of Object.entries(tray)) $("tray").setAttribute(name, value);
    $("tray").style.display = this.pieces.length ? "" : "none";
    const across = Math.max(side, width);
    let frame = [x - side / 2, y - side / 2, side, side];
    if (this.pieces.length && wide) frame[2] += width + 0.6;
    if (this.pieces.length && !wide) frame = [x - across / 2, y - side / 2, across, side + height];
    $("table").setAttribute("viewBox", frame.join(" "));
    $("keys").replaceChildren();
    this.pieces.forEach((piece, n) => {
      const [row, col] = [Math.floor(n / columns), n % columns];
      piece.home = { x: tray.x + (col + 0.5) * SLOT, y: tray.y + (row + 0.5) * SLOT };
      add($("keys"), "text", { x: tray.x + col * SLOT + 0.15, y: tray.y + row * SLOT + 0.4 }).textContent = n + 1;
    });
    this.draw();
  }

  choose(piece) {
    this.chosen = piece;
    this.#raise(piece);
    piece.node.focus({ preventScroll: true });
    this.draw();
  }

  #raise(piece) {
    this.#handled = [...this.#handled.filter((other) => other !== piece), piece];
  }

  /** Lay a piece and let go of it, so that Turn and Flip go to the next. */
  lay(piece, pose) {
    piece.lay(pose);
    if (piece === this.chosen && piece !== this.steered) this.chosen = null;
  }

  /**
   * Follow a change of layout that was not made here: a hint, an answer, another tab.
   * During play, a piece that it does not touch stays as the player has it.
   */
  follow(before, after, inPlay) {
    for (const piece of this.pieces) {
      const [was, now] = [before, after].map((layout) => layout.find(({ tile }) => tile === piece.tile.name));
      const same = JSON.stringify(was) === JSON.stringify(now), laid = piece.state === "laid";
      if (now ? same && (laid || inPlay) : !laid && inPlay) continue;
      if (now) piece.lay(now.pose);
      else piece.state = "tray";
      if (piece === this.chosen) this.chosen = this.dragged = null;
    }
  }

  /** Put back the pieces that lay loose before a reload, from the bottom up. */
  scatter(loose) {
    for (const { tile, pose } of loose) {
      const piece = this.pieces.find((piece) => piece.tile.name === tile && piece.state === "tray");
      if (!piece) continue;
      piece.lay(pose);
      piece.state = "loose";
      this.#raise(piece);
    }
  }

  /** Turn and flip the tray's pieces as they were before a reload, or are in another tab. */
  turnTray(tray) {
    for (const piece of this.pieces.filter((piece) => piece.state === "tray")) {
      const kept = tray.find(({ tile }) => tile === piece.tile.name);
      piece.orient(kept?.pose ?? { turns: 0, flipped: false });
    }
  }

  /** Whether the server's view leaves nothing on this table to be saved. */
  agreesWith(view) {
    const turnsOf = (tray) => tray.map(({ tile, pose }) => [tile, pose.turns, pose.flipped]).join();
    return this.laid.length === view.laid.length && !this.loose.length && turnsOf(this.turned) === turnsOf(view.tray);
  }

  /** The pieces from the bottom up. Loose ones are above all others, to be seen and picked up. */
  get stack() {
    return [...this.#handled].sort((a, b) => (a.state === "loose") - (b.state === "loose"));
  }

  restack() {
    const nodes = this.stack.map((piece) => piece.node);
    if (nodes.every((node, n) => node === $("pieces").children[n])) return;
    // A node that is moved loses the focus, so the others are moved around the one that has it.
    const still = Math.max(0, nodes.indexOf(document.activeElement));
    nodes[still].before(...nodes.slice(0, still));
    nodes[still].after(...nodes.slice(still + 1));
  }

  draw() {
    $("table").classList.toggle("open", this.open);
    if (!this.dragged) this.showShadow(null);
    this.restack();
    for (const piece of this.pieces) {
      const { node, state } = piece;
      if (state === "tray") Object.assign(piece, piece.home);
      node.setAttribute("class", `piece ${state}`);
      node.setAttribute("aria-label", `Tile ${piece.tile.name}, ${state === "tray" ? "in the tray" : state}`);
      node.setAttribute("tabindex", this.open ? 0 : -1);
      node.classList.toggle("chosen", piece === this.chosen);
      node.classList.toggle("dragged", piece === this.dragged);
      node.style.translate = `${piece.x}px ${piece.y}px`;
      node.style.scale = state === "tray" ? TRAY_SCALE : 1;
      piece.body.style.transform = piece.transform;
    }
  }

  /** Show where a piece would land, or nothing. */
  showShadow(piece, spot) {
    $("shadow").setAttribute("d", spot ? pathOf(piece.tile.outline) : "");
    if (!spot) return;
    const [row, col] = spot.pose.offset, [height, width] = piece.size;
    $("shadow").style.transform = `translate(${col + width / 2}px, ${row + height / 2}px) ${piece.transform}`;
  }

  get laid() {
    return this.pieces.filter((piece) => piece.state === "laid");
  }

  /** The tray's pieces that have been turned or flipped. Their places depend on the screen, and are left out. */
  get turned() {
    const turned = this.pieces.filter((piece) => piece.state === "tray" && (piece.turns || piece.mirror < 0));
    return turned.map((piece) => ({ tile: piece.tile.name, pose: { turns: piece.turns, flipped: piece.mirror < 0 } }));
  }

  /** What the server keeps for a reload. */
  toJSON() {
    const loose = this.stack.filter((piece) => piece.state === "loose" && piece !== this.dragged);
    return { laid: this.laid, loose, tray: this.turned };
  }

  /** The chosen one comes last: the others were waiting for room before it moved. */
  get loose() {
    const loose = this.pieces.filter((piece) => piece.state === "loose");
    return loose.sort((a, b) => (a === this.chosen) - (b === this.chosen));
  }

  isOverBoard({ x, y }) {
    const { middle, box } = this;
    return Math.abs(x - middle.x) <= box.width / 2 + 0.5 && Math.abs(y - middle.y) <= box.height / 2 + 0.5;
  }

  pointOf(event) {
    return new DOMPoint(event.clientX, event.clientY).matrixTransform($("table").getScreenCTM().inverse());
  }
}
