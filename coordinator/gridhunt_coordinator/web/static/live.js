// Keeps a page up to date: fetches it again, and carries the differences into each element marked data-live.
// Only what has changed is touched, so focus, selections and open details stay as the reader left them.

const PATIENCE_MS = 8000;
const LONGEST_REST_MS = 4000;
const banner = document.getElementById("connection");
let timer;
let newestRequest = 0;
let lastHeard = new Date();

// An element with a data-key belongs to a script or is large: it is left alone for as long as its id is on the page.
const callbacks = {
  beforeNodeMorphed: (old) => old.dataset?.key === undefined,
  beforeAttributeUpdated: (name) => name !== "open",
};

async function fetchPage() {
  const answer = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (answer.ok) return { page: new DOMParser().parseFromString(await answer.text(), "text/html") };
  return { trouble: `The coordinator answers: ${(await answer.json()).detail}.` };
}

async function refresh() {
  clearTimeout(timer);
  if (document.hidden) return;
  const request = ++newestRequest;
  const started = performance.now();
  const { page, trouble } = await fetchPage().catch(() => ({ trouble: "Lost the coordinator. Check that gridhunt serve is still running." }));
  if (request !== newestRequest) return;
  if (page) {
    for (const region of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(region.id);
      if (fresh) Idiomorph.morph(region, fresh, { callbacks });
    }
    document.body.dataset.refresh = page.body.dataset.refresh;
    document.dispatchEvent(new Event("refreshed"));
    lastHeard = new Date();
  }
  const text = page ? "" : `${trouble} This page is as of ${lastHeard.toLocaleTimeString()}, and keeps trying.`;
  if (banner.textContent !== text) banner.textContent = text;
  // A heavy page or a busy coordinator is asked less often, which leaves the cores to the search.
  const rest = Math.min(10 * (performance.now() - started), LONGEST_REST_MS);
  timer = setTimeout(refresh, Math.max(1000 * document.body.dataset.refresh, rest));
}

if (document.querySelector("[data-live]")) {
  document.addEventListener("visibilitychange", refresh);
  document.addEventListener("changed", refresh);
  timer = setTimeout(refresh, 1000 * document.body.dataset.refresh);
}
