// Everything around the table: scores, dice, buttons and words. It only shows a view.

const $ = (id) => document.getElementById(id);

export const canPlay = (view) => view?.phase === "race" && !view.claimed;
const rivalIn = (view) => (view.opponent === "computer" ? "The computer" : "Your friend");

/** Leave unchanged text alone, or a screen reader says it again. */
export function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

export function showPanel(view) {
  const { player: you, phase, scores, points } = view, computer = view.opponent === "computer";
  write("rival", computer ? "Computer" : view.away && !view.invite ? "Friend (away)" : "Friend");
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
  $("new").classList.toggle("main", phase === "over");

  $("invitation").hidden = !view.invite;
  const link = `${location.origin}/#join=${view.invite}`;
  if (view.invite && $("invite").value !== link) $("invite").value = link;
  $("local").hidden = !["127.0.0.1", "localhost"].includes(location.hostname);
  $("result").hidden = phase !== "over";
  $("result").classList.toggle("won", view.winner === you);
  write("result", phase === "over" ? news(view) : "");
}

export function news(view) {
  const { player: you, phase, winner, scores, agreed } = view, rival = rivalIn(view);
  if (view.invite) return "Waiting for your friend to join.";
  if (phase === "over") return `${winner === you ? "You win" : `${rival} wins`}, ${scores[winner]} to ${scores[1 - winner]}!`;
  if (phase === "race") return raceNews(view);
  if (agreed[you]) return "Waiting for your friend to press Roll.";
  return `${roundNews(view)} ${agreed[1 - you] ? "Your friend is ready: press Roll." : "Roll the die."}`;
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
