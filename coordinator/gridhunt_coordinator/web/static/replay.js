// Replays a game on its picture. Not a module, because a browser loads none into a page opened from a folder.
"use strict";

(() => {
  const WHOLE_GAME_MS = 20_000;
  const SLOWEST_MOVE_MS = 650;
  const FASTEST_MOVE_MS = 40;

  class Replay {
    constructor(figure) {
      this.figure = figure;
      this.frames = JSON.parse(figure.dataset.frames);
      this.slider = figure.querySelector("input");
      this.caption = figure.querySelector("figcaption");
      this.button = figure.querySelector("[data-replay=play]");
      this.cells = [...figure.querySelectorAll(".gh-cell")];
      this.steps = [...figure.querySelectorAll(".gh-step")];
      this.filledAt = new Map(
        this.frames.flatMap((frame, index) => frame.fills.map((cell) => [cell, index + 1])),
      );
      this.timer = null;
    }

    get move() {
      return this.slider.valueAsNumber;
    }

    // A stone that no move placed was in the starting position. A cell that stays empty is greyed at the end.
    unplayedFrom(element) {
      return element.querySelector(".gh-empty") ? this.frames.length : 0;
    }

    show(wanted) {
      this.slider.value = wanted; // which keeps it within the game
      const move = this.move;
      const frame = this.frames[move - 1];
      for (const element of this.cells) {
        const cell = Number(element.dataset.cell);
        element.classList.toggle("later", move < (this.filledAt.get(cell) ?? this.unplayedFrom(element)));
        element.classList.toggle("current", cell === frame?.cell);
        element.classList.toggle("source", frame?.sources.includes(cell) ?? false);
      }
      for (const step of this.steps) step.classList.toggle("later", move < Number(step.dataset.step));
      this.figure.classList.toggle("midway", move < this.frames.length);
      this.caption.textContent = frame ? `Move ${move} of ${this.frames.length}: ${frame.text}.` : "The starting position.";
      this.follow();
    }

    // Keeps the move in the middle of a zoomed board, without scrolling the page.
    follow() {
      const board = this.figure.querySelector(".board");
      const cell = this.figure.querySelector(".current")?.getBoundingClientRect();
      if (!cell) return;
      const view = board.getBoundingClientRect();
      board.scrollBy((cell.left + cell.right - view.left - view.right) / 2, (cell.top + cell.bottom - view.top - view.bottom) / 2);
    }

    go(move) {
      this.stop();
      this.show(move);
    }

    stop() {
      clearInterval(this.timer);
      this.timer = null;
      this.button.textContent = "Replay";
      this.caption.ariaLive = "polite";
    }

    play() {
      if (this.timer) return this.stop();
      this.button.textContent = "Pause";
      this.caption.ariaLive = "off";
      if (this.move === this.frames.length) this.show(0);
      const pace = Math.max(FASTEST_MOVE_MS, Math.min(SLOWEST_MOVE_MS, WHOLE_GAME_MS / this.frames.length));
      this.timer = setInterval(() => {
        this.show(this.move + 1);
        if (this.move === this.frames.length) this.stop();
      }, pace);
    }

    back() {
      this.go(this.move - 1);
    }

    forward() {
      this.go(this.move + 1);
    }

    zoom(button) {
      const picture = this.figure.querySelector("svg");
      const zoomed = this.figure.classList.toggle("zoomed");
      const readable = Math.max(picture.viewBox.baseVal.width, 1.5 * picture.clientWidth);
      picture.style.width = zoomed ? `${readable}px` : "";
      button.ariaPressed = zoomed;
      this.follow();
    }
  }

  // Figures come and go as a page updates, so each is set up when it is first used.
  const replays = new WeakMap();

  function replayOf(figure) {
    if (!replays.has(figure)) replays.set(figure, new Replay(figure));
    return replays.get(figure);
  }

  function listen(type, react) {
    document.addEventListener(type, (event) => {
      const figure = event.target.closest?.(".replay");
      if (figure) react(replayOf(figure), event);
    });
  }

  listen("input", (replay) => replay.go(replay.move));
  listen("click", (replay, { target }) => {
    const move = replay.filledAt.get(Number(target.closest(".gh-cell")?.dataset.cell));
    if (move) replay.go(move);
    else if (target.dataset.replay) replay[target.dataset.replay](target);
  });
  document.addEventListener("keydown", (event) => {
    const figure = document.querySelector(".replay");
    const action = { ArrowLeft: "back", ArrowRight: "forward" }[event.key];
    if (!action || !figure || event.altKey || event.metaKey || event.target.matches("input, textarea, select, pre")) return;
    event.preventDefault();
    replayOf(figure)[action]();
  });
})();
