// Replays a game on its picture. Not a module, because a browser loads none into a page opened from a folder.
// The figure may be replaced as the page updates, so it is looked up each time, and its slider holds the move.
"use strict";

const WHOLE_GAME_MS = 20_000;
const SLOWEST_MOVE_MS = 650;
const FASTEST_MOVE_MS = 40;
const figure = () => document.querySelector(".replay");
const part = (selector) => figure().querySelector(selector);
const shown = () => part("input").valueAsNumber;
const allFrames = () => (figure().frames ??= JSON.parse(figure().dataset.frames));
const filledAt = () => new Map(allFrames().flatMap((frame, index) => frame.fills.map((cell) => [cell, index + 1])));
let timer = null;

function go(wanted, playing = false) {
  part("input").value = wanted; // which keeps it within the game
  const [move, frames, filled] = [shown(), allFrames(), filledAt()];
  const frame = frames[move - 1];
  for (const element of figure().querySelectorAll(".gh-cell")) {
    const cell = Number(element.dataset.cell);
    // A stone that no move placed was in the starting position. A cell that stays empty is greyed at the end.
    element.classList.toggle("later", move < (filled.get(cell) ?? (element.querySelector(".gh-empty") ? frames.length : 0)));
    element.classList.toggle("current", cell === frame?.cell);
    element.classList.toggle("source", frame?.sources.includes(cell) ?? false);
  }
  for (const step of figure().querySelectorAll(".gh-step")) step.classList.toggle("later", move < Number(step.dataset.step));
  figure().classList.toggle("midway", move < frames.length);
  follow();
  clearTimeout(timer);
  const pace = Math.max(FASTEST_MOVE_MS, Math.min(SLOWEST_MOVE_MS, WHOLE_GAME_MS / frames.length));
  timer = playing && move < frames.length && setTimeout(() => figure() && go(shown() + 1, true), pace);
  part("button").textContent = timer ? "Pause" : "Replay";
  part("figcaption").ariaLive = timer ? "off" : "polite";
  part("figcaption").textContent = frame ? `Move ${move} of ${frames.length}: ${frame.text}.` : "The starting position.";
}

// Keeps the move in the middle of a zoomed board, without scrolling the page.
function follow() {
  const [cell, view] = [part(".current"), part(".board")].map((element) => element?.getBoundingClientRect());
  if (cell) part(".board").scrollBy((cell.left + cell.right - view.left - view.right) / 2, (cell.top + cell.bottom - view.top - view.bottom) / 2);
}

const ACTIONS = {
  back: () => go(shown() - 1),
  forward: () => go(shown() + 1),
  play: () => (timer ? go(shown()) : go(shown() % allFrames().length, true)),
  choose: ({ dataset }) => filledAt().has(Number(dataset.cell)) && go(filledAt().get(Number(dataset.cell))),
  zoom(button) {
    const picture = part(".gh-game");
    const zoomed = (button.ariaPressed = figure().classList.toggle("zoomed"));
    picture.style.width = zoomed ? `${Math.max(picture.viewBox.baseVal.width, 1.5 * picture.clientWidth)}px` : "";
    follow();
  },
};

document.addEventListener("input", ({ target }) => target.closest(".replay") && go(shown()));
document.addEventListener("click", ({ target }) => {
  const element = target.closest(".replay :is(.gh-cell, button)");
  if (element) ACTIONS[element.value ?? "choose"](element);
});
document.addEventListener("keydown", (event) => {
  const action = figure() && { ArrowLeft: ACTIONS.back, ArrowRight: ACTIONS.forward }[event.key];
  if (!action || event.altKey || event.metaKey || event.target.matches("input, textarea, select, pre")) return;
  event.preventDefault();
  action();
});
