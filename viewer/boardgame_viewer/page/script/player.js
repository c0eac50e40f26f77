/** Moves along the episode, with the keys of the watching window. */

import { clamp, element, unpack } from "./episode.js";
import { showPanels } from "./panels.js";
/** @import { Pose } from "./episode.js" */
import { Board } from "./view.js";

const episode = await unpack(element("episode").textContent ?? "");
const { frames, mistakes, pace, roundStarts } = episode;
const last = frames.length - 1;
const board = new Board(episode, redraw);
const rules = /** @type {HTMLDialogElement} */ (element("rules"));
const shown = document.body.classList;

let cursor = 0;
let speed = pace.speed;
let isPaused = false;
let isMoving = false;
let started = performance.now();
let isTickDue = false;
let isStale = true;

function redraw() {
  isStale = true;
  if (!isTickDue) requestAnimationFrame(tick);
  isTickDue = true;
}

/** It asks for another only while something is moving or is due to. */
function tick() {
  const elapsed = ((performance.now() - started) / 1000) * (speed / frames[cursor].seconds);
  isTickDue = isMoving || (!isPaused && cursor < last);
  if (isTickDue) requestAnimationFrame(tick);
  if (isMoving || isStale) {
    isMoving &&= elapsed < pace.movingShare;
    isStale = false;
    drawBoard(elapsed / pace.movingShare);
  }
  if (!isPaused && cursor < last && elapsed >= frames[cursor].stay) goTo(cursor + 1);
}

/** @param {number} progress */
function drawBoard(progress) {
  const { still, moving, rest, thoughts, events, review } = frames[cursor];
  const marks = [...(thoughts && shown.contains("thinks") ? [thoughts] : []), events, review];
  const poses = [...(isMoving ? still : rest), ...marks.flatMap((each) => each.poses)].map(poseOf);
  board.draw(
    isMoving ? [...poses, ...between(moving, progress)] : poses,
    marks.flatMap((each) => each.labels),
  );
}

/** @param {number} number */
function poseOf(number) {
  return episode.poses[number];
}

/** A piece glides to its pose at the next moment, if it is still there. @param {number[][]} moments @param {number} progress */
function between(moments, progress) {
  const at = clamp(progress, 0, 0.999) * (moments.length - 1);
  const [before, after] = moments.slice(Math.floor(at)).map((each) => each.map(poseOf));
  return before.map((pose, index) => {
    const next = after[index];
    if (before.length !== after.length || next[0] !== pose[0]) return pose;
    return /** @type {Pose} */ (pose.map((value, part) => value + (next[part] - value) * (at % 1)));
  });
}

/** @param {number} target */
function goTo(target) {
  const to = clamp(target, 0, last);
  isMoving = to === cursor + 1;
  [cursor, started] = [to, performance.now()];
  refresh();
}

/** @param {number} target */
function seek(target) {
  isPaused = true;
  goTo(target);
}

function refresh() {
  shown.toggle("over", cursor === last && element("ending") !== null);
  showPanels(frames, cursor, shown.contains("thinks"));
  element("play").textContent = cursor === last ? "Again" : isPaused ? "Play" : "Pause";
  element("speed").textContent = `${Number(speed.toPrecision(2))}× +`;
  redraw();
}

/** @param {number} factor */
const changeSpeed = (factor) => () => {
  speed = clamp(speed * factor, ...pace.speeds);
};
const togglePause = () => {
  isPaused = !isPaused;
};
const playAgain = () => {
  isPaused = false;
  goTo(0);
};
const toggleRules = () => (rules.open ? rules.close() : rules.showModal());

/** @type {Map<string, () => unknown>} */
const COMMANDS = new Map(
  Object.entries({
    " ": togglePause,
    play: () => (cursor === last ? playAgain() : togglePause()),
    ArrowLeft: () => seek(cursor - 1),
    ArrowRight: () => seek(cursor + 1),
    PageUp: () => seek(roundStarts.findLast((start) => start < cursor) ?? 0),
    PageDown: () => seek(roundStarts.find((start) => start > cursor) ?? last),
    Home: () => seek(0),
    End: () => seek(last),
    ArrowUp: changeSpeed(2),
    "+": changeSpeed(2),
    "=": changeSpeed(2),
    ArrowDown: changeSpeed(0.5),
    "-": changeSpeed(0.5),
    m: () => mistakes.length && seek(mistakes[(mistakes.indexOf(cursor) + 1) % mistakes.length]),
    t: () => shown.toggle("thinks", Boolean(frames[0].thoughts) && !shown.contains("thinks")),
    l: () => shown.toggle("folded"),
    r: () => board.camera.reset(),
    h: toggleRules,
    F1: toggleRules,
  }),
);

document.onkeydown = (event) => {
  const command = COMMANDS.get(event.key.length === 1 ? event.key.toLowerCase() : event.key);
  const isBrowsers = event.ctrlKey || event.metaKey || event.altKey;
  if (!command || isBrowsers || (rules.open && command !== toggleRules)) return;
  event.preventDefault();
  command();
  refresh();
};
for (const button of document.querySelectorAll("button")) {
  button.onclick = (event) => {
    const { key, frame } = button.dataset;
    if (key) COMMANDS.get(key)?.();
    else seek(Number(frame));
    if (event.detail) button.blur(); // Or Space would press it again.
    refresh();
  };
}
element("timeline").oninput = ({ target }) =>
  seek(/** @type {HTMLInputElement} */ (target).valueAsNumber);
shown.toggle("thinks", Boolean(frames[0].thoughts));
refresh();
