// Everything around the table: scores, dice, buttons and words. It only shows a view.

const $ = (id) => document.getElementById(id);
const THIS_COMPUTER = /^(127\.[\d.]+|0\.0\.0\.0|localhost)$/;

export const canPlay = (view) => view?.phase === "race" && !view.claimed;
const rivalIn = (view) => (view.opponent === "computer" ? "The computer" : "Your friend");

/** Leave unchanged text alone, or a screen reader says it again. */
export function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

export function showPanel(view) {
  const { player: you, phase, scores, points } = view, computer = view.opponent === "computer";
  write("rival", computer ? "Computer" : view.gone ? "Friend (gone)" : view.away && !view.invite ? "Friend (away)" : "Friend");
  [scores[you], scores[1 - you]].forEach((score, side) => {
    write(`score-${side}`, "●".repeat(score) + "○".repeat(points - score));
    $(`score-${side}`).ariaLabel = `${score} of ${points} points`;
  });
  $("progress-0").value = view.puzzle ? view.laid.length / view.puzzle.tiles.length : 0;
  $("progress-1").value = view.progress;

  const { board, rolls } = view.ended ?? view;
  write("board-name", `Board ${board}`);
  if ($("dice").dataset.rolls !== `${rolls}`) {
    const die = (roll) => Object.assign(document.createElement("span"), { className: "die", textContent: roll });
    $("dice").replaceChildren(...rolls.map(die));
    $("dice").dataset.rolls = rolls;
  }

  // Every button keeps its place, so a late click cannot land on another.
  for (const button of document.querySelectorAll(".race")) button.disabled = !canPlay(view);
  $("hint").disabled ||= !computer;
  write("hint-cost", $("hint").disabled ? "" : view.hint_cost ? `costs ${Math.ceil(view.hint_cost)} s` : "free now");
  $("give-up").ariaPressed = phase === "race" && view.agreed[you];
  $("roll").disabled = phase !== "roll" || view.agreed[you] || Boolean(view.invite);
  $("rematch").disabled = phase !== "over" || view.agreed[you];
  $("invite-again").disabled = !view.replaceable;
  $("invite-again").ariaPressed = view.replaceable && Boolean(view.invite);
  [$("hint").hidden, $("invite-again").hidden] = [!computer, computer];
  [$("roll").hidden, $("rematch").hidden] = [phase === "over", phase !== "over"];

  $("invitation").hidden = !view.invite;
  const link = `${location.origin}/#join=${view.invite}`;
  if (view.invite && $("invite").value !== link) {
    $("invite").value = link;
    write("copied", "");
  }
  const local = THIS_COMPUTER.test(location.hostname);
  write("invite-title", local ? "This link works only on this computer" : "Send your friend this link");
  $("local").hidden = !local;
  $("result").hidden = phase !== "over";
  $("result").classList.toggle("won", view.winner === you);
  const { winner } = view, who = winner === you ? "You win" : `${rivalIn(view)} wins`;
  write("result", phase === "over" ? `${who}, ${scores[winner]} to ${scores[1 - winner]}!` : "");
}

/** Links to the games that this browser can go back to. */
export function showSeats(seats) {
  const link = ({ key, player, scores, opponent }) => Object.assign(document.createElement("a"), {
    href: `#${key}`,
    textContent: `Play on with ${opponent === "computer" ? "the computer" : "your friend"}, ${scores[player]}–${scores[1 - player]}`,
  });
  const first = (opponent) => seats.filter((seat) => seat.opponent === opponent).slice(0, opponent === "person" ? 2 : 1);
  $("seats").replaceChildren(...["person", "computer"].flatMap(first).map(link));
}

/** What has happened in the game comes first, whatever has become of the friend. */
export function news(view) {
  const happened = { race: raceNews, roll: roundNews, over: overNews }[view.phase](view);
  return `${happened} ${absence(view) || nextStep(view)}`.trim();
}

function absence(view) {
  if (view.invite) return "Waiting for your friend to join.";
  if (view.gone) return "Your friend has gone. Wait, or invite again.";
  if (!view.away) return "";
  return view.phase === "roll" ? "Your friend is away, and the race waits for them." : "Your friend is away.";
}

function nextStep(view) {
  const { player: you, phase, agreed } = view;
  if (phase === "race") return "";
  if (agreed[you]) return `Waiting for your friend to press ${phase === "over" ? "Rematch" : "Roll"}.`;
  if (phase === "over") return agreed[1 - you] ? "Your friend wants a rematch." : "";
  return agreed[1 - you] ? "Your friend is ready: press Roll." : "Roll the die.";
}

function overNews(view) {
  const { player: you, wins } = view;
  return `${view.answer.length ? "Here is how it goes. " : ""}You have won ${wins[you]} of ${wins[0] + wins[1]} so far.`;
}

function raceNews(view) {
  const { player: you, agreed, handicapped, tasks_left: left } = view, rival = rivalIn(view);
  if (view.claimed) return "Ubongo! One moment, in case it is a tie.";
  if (agreed[you]) return "You offer to give up. Press again to take that back.";
  if (agreed[1 - you]) return "Your friend offers to give up. Press Give up to agree.";
  if (left[you] === 2) return "You lead, so you have two tasks. This is the first.";
  if (left[1 - you] === 2) return `${rival} leads, and so has two tasks. Go!`;
  if (handicapped === you) return "One down. Now the task that scores!";
  if (handicapped !== null) return `${rival} is on the second task.`;
  return "Cover the board with all your tiles.";
}

function roundNews(view) {
  const end = view.last_round;
  if (view.rolls.length) return "That roll is the leader's extra task. The next one scores.";
  if (!end) return `${view.points} points win.`;
  if (end.kind === "tie") return "A tie! No point, and this board is played again.";
  if (end.kind === "give_up") return "No point. Here is how it goes.";
  return end.player === view.player ? "Ubongo! You scored." : `${rivalIn(view)} scores. Here is how it goes.`;
}
