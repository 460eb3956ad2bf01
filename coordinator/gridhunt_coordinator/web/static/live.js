// Keeps a page up to date: fetches it again, and carries the differences into each element marked data-live.
// Only what has changed is touched, so focus, selections and open details stay as the reader left them.

const PATIENCE_MS = 8000;
const LONGEST_REST_MS = 4000;
const banner = document.getElementById("connection");
let timer;
let newestRequest = 0;
let lastHeard = new Date();

function copyAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

// An element with a data-key belongs to a script or is large: it is left alone until its key changes.
const sameKind = (a, b) => a.nodeName === b.nodeName && a.id === b.id && a.dataset?.key === b.dataset?.key;

function update(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old.dataset.key !== undefined || old.isEqualNode(fresh)) return;
  copyAttributes(old, fresh);
  const unused = [...old.childNodes];
  const children = [...fresh.childNodes].map((wanted) => {
    const place = unused.findIndex((node) => sameKind(node, wanted));
    if (place < 0) return wanted;
    const [kept] = unused.splice(place, 1);
    update(kept, wanted);
    return kept;
  });
  for (const node of unused) node.remove();
  for (const [place, node] of children.entries()) {
    // Moving an element would take its focus away, so white space makes room for it instead.
    while (node.parentNode === old && old.childNodes[place] !== node && old.childNodes[place] instanceof Text) {
      old.childNodes[place].remove();
    }
    if (old.childNodes[place] !== node) old.insertBefore(node, old.childNodes[place] ?? null);
  }
}

function show(page) {
  for (const region of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(region.id);
    if (fresh) update(region, fresh);
  }
  document.body.dataset.refresh = page.body.dataset.refresh;
  document.dispatchEvent(new Event("refreshed"));
}

function report(trouble) {
  if (!trouble) lastHeard = new Date();
  const text = trouble ? `${trouble} This page is as of ${lastHeard.toLocaleTimeString()}, and keeps trying.` : "";
  if (banner.textContent !== text) banner.textContent = text;
  banner.hidden = !trouble;
  document.body.classList.toggle("disconnected", Boolean(trouble));
}

async function fetchPage() {
  try {
    const answer = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (answer.ok) return { page: new DOMParser().parseFromString(await answer.text(), "text/html") };
    return { trouble: `The coordinator answers: ${(await answer.json()).detail}.` };
  } catch {
    return { trouble: "Lost the coordinator. Check that gridhunt serve is still running." };
  }
}

async function refresh() {
  clearTimeout(timer);
  if (document.hidden) return;
  const request = ++newestRequest;
  const started = performance.now();
  const { page, trouble } = await fetchPage();
  if (request !== newestRequest) return;
  if (page) show(page);
  report(trouble);
  schedule(performance.now() - started);
}

// A heavy page or a busy coordinator is asked less often, which leaves the cores to the search.
function schedule(lastCostMs) {
  const usual = 1000 * Number(document.body.dataset.refresh);
  timer = setTimeout(refresh, Math.max(usual, Math.min(10 * lastCostMs, LONGEST_REST_MS)));
}

if (document.querySelector("[data-live]")) {
  document.addEventListener("visibilitychange", refresh);
  document.addEventListener("changed", refresh);
  schedule(0);
}
