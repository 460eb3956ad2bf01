// Replays a game on its picture. Not a module, because a browser loads none into a page opened from a folder.
"use strict";

const WHOLE_GAME_MS = 20_000;
const SLOWEST_MOVE_MS = 650;
const FASTEST_MOVE_MS = 40;

function replayOn(figure) {
  const frames = JSON.parse(figure.dataset.frames);
  const filledAt = new Map(frames.flatMap((frame, index) => frame.fills.map((cell) => [cell, index + 1])));
  const [slider, caption, board, playButton] = ["input", "figcaption", ".board", "button"].map((part) => figure.querySelector(part));
  let timer = null;

  function show(wanted) {
    slider.value = wanted; // which keeps it within the game
    const move = slider.valueAsNumber;
    const frame = frames[move - 1];
    for (const element of figure.querySelectorAll(".gh-cell")) {
      const cell = Number(element.dataset.cell);
      // A stone that no move placed was in the starting position. A cell that stays empty is greyed at the end.
      element.classList.toggle("later", move < (filledAt.get(cell) ?? (element.querySelector(".gh-empty") ? frames.length : 0)));
      element.classList.toggle("current", cell === frame?.cell);
      element.classList.toggle("source", frame?.sources.includes(cell) ?? false);
    }
    for (const step of figure.querySelectorAll(".gh-step")) step.classList.toggle("later", move < Number(step.dataset.step));
    figure.classList.toggle("midway", move < frames.length);
    caption.textContent = frame ? `Move ${move} of ${frames.length}: ${frame.text}.` : "The starting position.";
    follow();
  }

  // Keeps the move in the middle of a zoomed board, without scrolling the page.
  function follow() {
    const [cell, view] = [figure.querySelector(".current"), board].map((element) => element?.getBoundingClientRect());
    if (cell) board.scrollBy((cell.left + cell.right - view.left - view.right) / 2, (cell.top + cell.bottom - view.top - view.bottom) / 2);
  }

  function go(move, playing = false) {
    clearTimeout(timer);
    show(move);
    const pace = Math.max(FASTEST_MOVE_MS, Math.min(SLOWEST_MOVE_MS, WHOLE_GAME_MS / frames.length));
    timer = playing && move < frames.length && setTimeout(go, pace, move + 1, true);
    playButton.textContent = timer ? "Pause" : "Replay";
    caption.ariaLive = timer ? "off" : "polite";
  }

  return {
    slide: () => go(slider.valueAsNumber),
    back: () => go(slider.valueAsNumber - 1),
    forward: () => go(slider.valueAsNumber + 1),
    play: () => (timer ? go(slider.valueAsNumber) : go(slider.valueAsNumber % frames.length, true)),
    choose: ({ dataset }) => filledAt.has(Number(dataset.cell)) && go(filledAt.get(Number(dataset.cell))),
    zoom(button) {
      const picture = board.querySelector("svg");
      const zoomed = figure.classList.toggle("zoomed");
      picture.style.width = zoomed ? `${Math.max(picture.viewBox.baseVal.width, 1.5 * picture.clientWidth)}px` : "";
      button.ariaPressed = zoomed;
      follow();
    },
  };
}

// A page's figure may be replaced as the page updates, so each is set up when it is first used.
function replay(action, element) {
  const figure = document.querySelector(".replay");
  (figure.replay ??= replayOn(figure))[action](element);
}

document.addEventListener("input", ({ target }) => target.closest(".replay") && replay("slide"));
document.addEventListener("click", ({ target }) => {
  const element = target.closest(".replay :is(.gh-cell, button)");
  if (element) replay(element.dataset.replay ?? "choose", element);
});
document.addEventListener("keydown", (event) => {
  const action = document.querySelector(".replay") && { ArrowLeft: "back", ArrowRight: "forward" }[event.key];
  if (!action || event.altKey || event.metaKey || event.target.matches("input, textarea, select, pre")) return;
  event.preventDefault();
  replay(action);
});
