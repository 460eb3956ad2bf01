// The forms, which send something to the coordinator.

const ROOT = new URL("..", import.meta.url);
const TOKEN = `gridhunt-token ${ROOT.pathname}`; // one proxy may serve several coordinators
const NOTICE = "gridhunt-notice";
const byId = (id) => document.getElementById(id);
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
let busy = false;
let launchKey; // the same key and fields start only one search, however often they are sent
let upload; // Verify may be pressed before a file's text is back

// The link that `gridhunt serve` prints carries the token in its fragment, which no request ever sends.
function signIn() {
  if (!location.hash.startsWith("#token=")) return;
  localStorage.setItem(TOKEN, decodeURIComponent(location.hash.slice("#token=".length)));
  history.replaceState(history.state, "", location.pathname + location.search);
}

async function askForToken(complaint) {
  const dialog = document.querySelector("dialog");
  const field = dialog.querySelector("input");
  dialog.querySelector(".complaint").textContent = complaint;
  dialog.returnValue = field.value = "";
  dialog.showModal();
  await new Promise((resolve) => (dialog.onclose = resolve));
  if (!dialog.returnValue) throw new Error("nothing was changed, because this needs the coordinator's token");
  localStorage.setItem(TOKEN, field.value.trim());
}

// Resolves with a successful answer. Rejects with an error that has the refusal's fields, and a message for the reader.
async function post(address, body, more = {}) {
  const token = address.startsWith("verify") ? null : localStorage.getItem(TOKEN); // only a change needs it
  const headers = { "Content-Type": "application/json", ...more, ...(token && { Authorization: `Bearer ${token}` }) };
  const answer = await fetch(new URL(address, ROOT), { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
    const message = "the coordinator cannot be reached: check that gridhunt serve is running, and try again";
    throw Object.assign(new Error(message), { unreachable: true });
  });
  if (answer.ok) return answer;
  if (answer.status !== 401) {
    const refusal = await answer.json().catch(() => ({ detail: `the coordinator answered ${answer.status}` }));
    throw Object.assign(new Error(refusal.detail), refusal);
  }
  localStorage.removeItem(TOKEN);
  await askForToken(token ? "That is not this coordinator's token." : "");
  return post(address, body, more);
}

// A refusal in the form's own words, at the field that it is about.
function complain(form, { message, cause, field, option, option_value: value, picture, unreachable }) {
  const complaint = form.querySelector(".complaint");
  const control = form.elements[field ?? option];
  if (control) {
    const [label] = control.labels;
    const name = `“${label.firstChild.textContent.trim()}”`;
    message = (cause ?? message) + (value ? `. Set ${name} to ${value}` : option ? `. Check ${name}` : "");
    label.after(complaint);
    label.closest("details")?.setAttribute("open", "");
    control.ariaInvalid = true;
    control.focus();
  } else form.querySelector(".buttons")?.before(complaint);
  const said = new Text(sentence(message));
  complaint.replaceChildren(said);
  if (picture) byId("verdict").innerHTML = picture;
  if (unreachable) document.addEventListener("refreshed", () => said.remove(), { once: true });
}

// Fields stay text, so that a long target or seed loses no digit.
function filledFields(form) {
  const { parameter, ...fields } = Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
  if (parameter && form.querySelector("[data-parameter]:checked")) fields.puzzle += `:${parameter.trim()}`;
  return fields;
}

async function launch(form) {
  const fields = filledFields(form);
  if (fields.kind === "open-any") delete fields.puzzle;
  if (fields.kind.startsWith("open")) Object.assign(fields, { kind: "search", open: true });
  const search = await (await post("api/v1/searches", fields, { "Idempotency-Key": launchKey })).json();
  if (search.notice) sessionStorage.setItem(NOTICE, sentence(search.notice));
  location.assign(new URL(`searches/${search.id}`, ROOT));
}

async function steer(form, { value: action, dataset }) {
  if (dataset.confirm && !confirm(dataset.confirm)) return;
  const query = new URLSearchParams(action === "resume" ? filledFields(form) : {});
  await post(`api/v1/searches/${form.dataset.search}/${action}?${query}`, {});
  document.dispatchEvent(new Event("changed"));
}

function announce(notice, { improved, credit, finder_added: named, stored }, href) {
  const boards = stored.map(({ puzzle, board }) => `${puzzle} ${board}`).join(", ");
  if (improved) notice.append("Stored as the new record. ");
  else notice.append(named ? "The name was added to the record. " : "The record stands: this game does not beat it. ");
  if (improved && !credit.finder) notice.append("To be credited, fill in “Found by” and submit it again. ");
  if (boards) notice.append(`It is now the record of ${boards}. `);
  notice.append(Object.assign(document.createElement("a"), { href, textContent: "See the record" }));
  notice.classList.toggle("good", improved);
}

async function verify(form, button) {
  await upload;
  const [verdict, notice] = [byId("verdict"), byId("submitted")];
  const { finder, ...game } = { text: "", ...filledFields(form) };
  verdict.textContent = notice.textContent = "";
  verdict.innerHTML = await (await post("verify", game)).text(); // rendered and escaped by the coordinator
  if (button?.value === "submit") {
    const answer = await post("api/v1/records", { ...game, credit: { finder } });
    announce(notice, await answer.json(), verdict.firstElementChild.dataset.record);
  }
  verdict.firstElementChild.scrollIntoView({ block: "nearest" });
}

// The coordinator decodes the bytes, because a browser would take every file for UTF-8.
async function readFile({ form, files: [file] }) {
  form.elements.text.value = form.querySelector(".complaint").textContent = "";
  const bytes = Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte));
  form.elements.text.value = (await (await post("verify/text", { file: btoa(bytes.join("")) })).json()).text;
}

function setUpLaunch(form) {
  const { puzzle, kind, time } = form.elements;
  const command = () => kind.selectedOptions[0].dataset.command;
  let timeIsFor; // the command whose limit is shown, or null once the reader has typed one
  const fitToChoice = () => {
    const commands = puzzle.selectedOptions[0].dataset.commands.split(" ");
    for (const option of kind.options) option.hidden = option.disabled = !commands.includes(option.dataset.command);
    if (kind.selectedOptions[0].disabled) kind.value = kind.querySelector(":enabled").value;
    for (const field of form.querySelectorAll("[data-kinds]")) field.disabled = !field.dataset.kinds.split(" ").includes(kind.value);
    if (timeIsFor && timeIsFor !== command()) time.value = command() === "search" ? time.defaultValue : "";
    timeIsFor &&= command();
  };
  form.addEventListener("change", fitToChoice);
  time.addEventListener("input", () => (timeIsFor = null));
  // A field that is folded away cannot show its fault.
  form.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
  addEventListener("pageshow", () => {
    [timeIsFor, launchKey] = [command(), crypto.getRandomValues(new Uint32Array(4)).join("-")];
    fitToChoice();
  });
}

// A form's id names its action, and only one runs at a time.
document.querySelector("main").addEventListener("submit", async (event) => {
  const form = event.target;
  event.preventDefault();
  if (busy) return;
  busy = true;
  form.querySelector(".complaint").textContent = "";
  form.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  await { launch, steer, verify }[form.id](form, event.submitter).catch((error) => complain(form, error));
  busy = false;
});

document.querySelector("[type=file]")?.addEventListener("change", ({ target }) => {
  if (!target.files.length) return;
  upload = readFile(target).catch((error) => complain(target.form, error));
  upload.then(() => (target.value = "")); // so that the same file can be chosen again
});

signIn();
addEventListener("hashchange", signIn);
document.querySelectorAll("#launch").forEach(setUpLaunch);
if (sessionStorage.getItem(NOTICE)) byId("launched")?.append(sessionStorage.getItem(NOTICE));
sessionStorage.removeItem(NOTICE);
