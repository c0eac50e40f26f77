/** The words around the board. They are set as text, and never as markup. */

/** @import { Frame } from "./episode.js" */
import { element } from "./episode.js";

const MOST_LOGGED_MOVES = 150;

/** @param {Frame[]} frames @param {number} cursor @param {boolean} thinks */
export function showPanels(frames, cursor, thinks) {
  const frame = frames[cursor];
  for (const id of /** @type {const} */ (["heading", "status", "caption", "note"])) {
    element(id).textContent = frame[id];
  }
  element("key").textContent = (thinks ? frame.thoughts?.key : element("key").dataset.usual) ?? "";
  /** @type {HTMLInputElement} */ (element("timeline")).valueAsNumber = cursor;
  [...element("cards").children].forEach((card, seat) => {
    const [figure, detail, bar, chance] = card.querySelectorAll("em, p, progress, span");
    const [share, words] = frame.thoughts?.gauges[seat] ?? [0, ""];
    [figure.textContent, detail.textContent] = frame.cards[seat];
    bar.setAttribute("value", String(share));
    chance.textContent = words;
    card.setAttribute("aria-current", String(frame.lit.includes(seat)));
  });
  const logged = frames.slice(Math.max(0, cursor - MOST_LOGGED_MOVES), cursor + 1);
  const lines = logged
    .flatMap(({ log }) => log)
    .map(([textContent, color, stripe]) => {
      const line = Object.assign(document.createElement("li"), { textContent });
      Object.assign(line.style, { color, borderColor: stripe ?? "" });
      return line;
    });
  element("log").replaceChildren(...lines);
  element("log").scrollTop = element("log").scrollHeight;
}
