// The forms and buttons that send something to the coordinator.

const ROOT = new URL("..", import.meta.url);
const TOKEN = `gridhunt-token ${ROOT.pathname}`; // one proxy may serve several coordinators
const NOTICE = "gridhunt-notice";

// The link that `gridhunt serve` prints carries the token in its fragment, which no request ever sends.
function signIn() {
  if (!location.hash.startsWith("#token=")) return;
  localStorage.setItem(TOKEN, decodeURIComponent(location.hash.slice("#token=".length)));
  history.replaceState(history.state, "", location.pathname + location.search);
}

function askForToken(complaint) {
  const dialog = document.getElementById("token-dialog");
  const form = dialog.querySelector("form");
  form.reset();
  form.querySelector(".complaint").textContent = complaint;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? form.elements.token.value : null);
  });
}

// Resolves with a successful answer. Rejects with an error whose message is for the reader.
async function post(address, body, more = {}) {
  for (;;) {
    const token = address.startsWith("verify") ? null : localStorage.getItem(TOKEN); // only a change needs it
    const headers = { "Content-Type": "application/json", ...more, ...(token && { Authorization: `Bearer ${token}` }) };
    const answer = await fetch(new URL(address, ROOT), { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
      const message = "the coordinator cannot be reached: check that gridhunt serve is running, and try again";
      throw Object.assign(new Error(message), { unreachable: true });
    });
    if (answer.ok) return answer;
    if (answer.status !== 401) {
      const refusal = await answer.json().catch(() => ({ detail: `the coordinator answered ${answer.status}` }));
      throw Object.assign(new Error(refusal.detail), { refusal });
    }
    localStorage.removeItem(TOKEN);
    const given = await askForToken(token ? "That is not this coordinator's token." : "");
    if (given === null) throw new Error("nothing was changed, because this needs the coordinator's token");
    localStorage.setItem(TOKEN, given.trim());
  }
}

// A refusal in the form's own words, at the field that it is about.
function complain(complaint, { message, refusal = {}, unreachable }) {
  const form = complaint.closest("form");
  const field = form?.elements[refusal.field ?? refusal.option];
  const label = field?.labels[0];
  if (label) {
    const name = `“${label.firstChild.textContent.trim()}”`;
    const advice = refusal.option_value ? `. Set ${name} to ${refusal.option_value}` : refusal.option ? `. Check ${name}` : "";
    message = (refusal.cause ?? message) + advice;
    label.after(complaint);
    label.closest("details")?.setAttribute("open", "");
    field.ariaInvalid = true;
    field.focus();
  } else form?.querySelector(".buttons").before(complaint);
  complaint.textContent = `${message[0].toUpperCase()}${message.slice(1)}.`;
  const said = complaint.firstChild;
  if (unreachable) document.addEventListener("refreshed", () => said.remove(), { once: true });
}

let busy = false;

// Runs one action at a time, and shows its error in `complaint`.
async function attempt(complaint, action) {
  if (busy) return;
  busy = true;
  complaint.textContent = "";
  document.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  try {
    await action();
  } catch (error) {
    complain(complaint, error);
  } finally {
    busy = false;
  }
}

// Fields stay text, so that a long target or seed loses no digit.
function filledFields(form) {
  const { parameter, ...fields } = Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
  if (parameter && form.querySelector("[data-parameter]:checked")) fields.puzzle += `:${parameter.trim()}`;
  return fields;
}

function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(form.querySelector(".complaint"), () => action(event.submitter));
  });
}

function setUpLaunch(form) {
  const { puzzle, kind, time } = form.elements;
  const controls = [...form.querySelectorAll("[name]")];
  const held = (control) => (control.type === "checkbox" ? "checked" : "value");
  const command = () => kind.selectedOptions[0].dataset.command;
  let timeIsFor; // the command whose limit is shown, or null once the reader has typed one
  let key; // the same key and fields start only one search, however often they are sent
  const fitToChoice = () => {
    const commands = puzzle.selectedOptions[0].dataset.commands.split(" ");
    for (const option of kind.options) option.hidden = option.disabled = !commands.includes(option.dataset.command);
    if (kind.selectedOptions[0].disabled) kind.value = [...kind.options].find((option) => !option.disabled).value;
    for (const field of form.querySelectorAll("[data-kinds]")) {
      field.disabled = !field.dataset.kinds.split(" ").includes(kind.value);
    }
    if (timeIsFor && timeIsFor !== command()) time.value = command() === "search" ? time.defaultValue : "";
    timeIsFor &&= command();
  };
  form.addEventListener("change", fitToChoice);
  time.addEventListener("input", () => (timeIsFor = null));
  // A field that is folded away cannot show its fault.
  form.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
  addEventListener("pageshow", () => {
    history.state?.launch?.forEach((value, index) => (controls[index][held(controls[index])] = value));
    [timeIsFor, key] = [command(), crypto.getRandomValues(new Uint32Array(4)).join("-")];
    fitToChoice();
  });
  onSubmit(form, async () => {
    const fields = filledFields(form);
    history.replaceState({ launch: controls.map((control) => control[held(control)]) }, "");
    if (fields.kind === "open-any") delete fields.puzzle;
    if (fields.kind.startsWith("open")) Object.assign(fields, { kind: "search", open: true });
    const search = await (await post("api/v1/searches", fields, { "Idempotency-Key": key })).json();
    if (search.notice) sessionStorage.setItem(NOTICE, search.notice);
    location.assign(new URL(`searches/${search.id}`, ROOT));
  });
}

function showLaunchNotice(notice) {
  const message = sessionStorage.getItem(NOTICE);
  sessionStorage.removeItem(NOTICE);
  if (message) complain(notice, { message });
  notice.hidden = !message;
}

function announce(submission, address) {
  const notice = document.getElementById("submitted");
  const link = Object.assign(document.createElement("a"), { href: address, textContent: "See the record" });
  const news = submission.improved
    ? `Stored as the new record. ${submission.credit.finder ? "" : "To be credited, fill in “Found by” and submit it again. "}`
    : submission.finder_added
      ? "The name was added to the record. "
      : "The record stands: this game does not beat it. ";
  const stored = submission.stored.map(({ puzzle, board }) => `${puzzle} ${board}`).join(", ");
  notice.replaceChildren(news, stored && `It is now the record of ${stored}. `, link);
  notice.classList.toggle("good", submission.improved);
  notice.hidden = false;
}

// The coordinator decodes the bytes, because a browser would take every file for UTF-8.
async function textOf(file) {
  const bytes = Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte));
  return (await (await post("verify/text", { file: btoa(bytes.join("")) })).json()).text;
}

function setUpVerify(form) {
  const verdict = document.getElementById("verdict");
  const invitation = verdict.firstElementChild;
  const { text } = form.elements;
  const complaint = form.querySelector(".complaint");
  let upload = Promise.resolve();
  form.querySelector("[type=file]").addEventListener("change", ({ target }) => {
    if (!target.files.length) return;
    text.value = complaint.textContent = "";
    text.required = false; // Verify may be pressed before the text is back
    upload = textOf(target.files[0]).then((read) => (text.value = read));
    upload
      .catch((error) => complain(complaint, error))
      .finally(() => {
        target.value = ""; // so that the same file can be chosen again
        text.required = true;
        upload = Promise.resolve();
      });
  });
  onSubmit(form, async (button) => {
    await upload;
    const { finder, ...game } = filledFields(form);
    document.getElementById("submitted").hidden = true;
    verdict.replaceChildren(invitation);
    const answer = await post("verify", game).catch((error) => {
      if (error.refusal?.picture) verdict.innerHTML = error.refusal.picture;
      throw error;
    });
    verdict.innerHTML = await answer.text(); // rendered and escaped by the coordinator
    if (button?.value === "submit") {
      const submission = await (await post("api/v1/records", { ...game, credit: { finder } })).json();
      announce(submission, verdict.firstElementChild.dataset.record);
    }
    verdict.firstElementChild.scrollIntoView({ block: "nearest" });
  });
}

document.addEventListener("click", ({ target }) => {
  const { action, confirm: question } = target.dataset;
  if (!action || (question && !confirm(question))) return;
  attempt(document.getElementById("steering-complaint"), async () => {
    const time = action === "resume" && document.getElementById("more-time")?.value.trim();
    const query = time ? `?${new URLSearchParams({ time })}` : "";
    await post(`api/v1/searches/${target.parentElement.dataset.search}/${action}${query}`, {});
    document.dispatchEvent(new Event("changed"));
  });
});

signIn();
addEventListener("hashchange", signIn);
document.querySelectorAll("#launched").forEach(showLaunchNotice);
document.querySelectorAll("form#launch").forEach(setUpLaunch);
document.querySelectorAll("form#verify").forEach(setUpVerify);
