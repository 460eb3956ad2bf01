// Keeps a page up to date: fetches it again, and carries the differences into each element marked data-live.
// Only what has changed is touched, so focus, selections and open details stay as the reader left them.

const PATIENCE_MS = 8000;
const LONGEST_REST_MS = 4000;
const banner = document.getElementById("connection");
let lastHeard = new Date();

// An element with a data-key belongs to a script or is large: it is left alone for as long as its id is on the page.
const callbacks = {
  beforeNodeMorphed: (old) => old.dataset?.key === undefined,
  beforeAttributeUpdated: (name) => name !== "open",
};

// Resolves with what is wrong, if anything is.
async function refresh() {
  const answer = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!answer.ok) return `The coordinator answers: ${(await answer.json()).detail}.`;
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  for (const fresh of page.querySelectorAll("[data-live]")) Idiomorph.morph(document.getElementById(fresh.id), fresh, { callbacks });
  document.body.dataset.refresh = page.body.dataset.refresh ?? 5;
  document.dispatchEvent(new Event("refreshed"));
  lastHeard = new Date();
}

let wake;
let rest = 0;
for (const event of ["visibilitychange", "changed"]) document.addEventListener(event, () => wake?.());
while (document.querySelector("[data-live]")) {
  await new Promise((resolve) => setTimeout((wake = resolve), Math.max(1000 * document.body.dataset.refresh, rest)));
  if (document.hidden) continue;
  const started = performance.now();
  const trouble = await refresh().catch(() => "Lost the coordinator. Check that gridhunt serve is still running.");
  const text = trouble ? `${trouble} This page is as of ${lastHeard.toLocaleTimeString()}, and keeps trying.` : "";
  if (banner.textContent !== text) banner.textContent = text;
  // A heavy page or a busy coordinator is asked less often, which leaves the cores to the search.
  rest = Math.min(10 * (performance.now() - started), LONGEST_REST_MS);
}
