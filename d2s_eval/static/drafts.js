// Saves a form as it is filled in, and sends it, without losing anything to a dropped connection or another device.
// Each save says which questions changed here, and how long ago. The server merges them with other devices' answers,
// and the page shows its reply. A change that the server has not confirmed is also kept in this browser.
// Sending is a save to the page's own address. If the server takes the form as it stands, it replies with the next page.

const PAUSE_MS = 400;
const RETRY_MS = 3000;
const TIMEOUT_MS = 20000;
const MOVED_ON = 409; // This page is out of date, and reloading it will say why.
const [NEXT_PAGE, NEXT_SCRIPT] = ["next.html", "next.js"].map((name) => new URL(name, import.meta.url));

export const form = document.querySelector("form[data-draft]");
const state = document.getElementById("saved");
const storageKey = `${form?.dataset.draft}${form?.elements.step.value}`; // A preview has no such form.
const pageId = crypto.getRandomValues(new Uint32Array(2)).join("_");
const unsaved = new Map(); // By question: its values, and the page and time of the change.

let options, timer;
let lastMade = 0;
let isBusy = false;
let hasFailed = false; // The last request had no usable reply.
let isSending = false; // The button was pressed, and nothing has changed since.
let wasCancelled = false;
let wasSent = false; // The form may have reached the server, even if no reply came.

// A translated page carries these.
const words = JSON.parse(document.getElementById("words")?.text ?? "{}");
export const gettext = (text, values) => (words[text] ?? text).replace(/\{(\w+)\}/g, (_, name) => values[name]);

// This stands under the button, since the status bar must stay small on a phone.
const advice = Object.assign(document.createElement("p"), { className: "help" });
advice.textContent = gettext("If this lasts, the link may have changed: open the study again from Prolific or your invitation.");

const questionOf = (name) => options.partOf[name] ?? name.split(".")[0];
const fieldsOf = (question) => [...form.elements].filter(({ name }) => questionOf(name) === question);
const valuesOf = (question, data = new FormData(form)) =>
  Object.fromEntries([...data].filter(([name]) => questionOf(name) === question));

// Returns the questions whose answers differed. A field marked data-stamp holds no answer.
function fillIn(answers) {
  const changed = new Set();
  for (const [question, values] of answers) {
    for (const field of fieldsOf(question)) {
      const value = (values[field.name] ?? "").replaceAll("\r\n", "\n");
      const isChoice = field.type === "radio" || field.type === "checkbox";
      const [property, wanted] = isChoice ? ["checked", field.value === value] : ["value", value];
      if (field[property] === wanted) continue;
      field[property] = wanted;
      if (!field.matches("[data-stamp]")) changed.add(question);
    }
  }
  if (changed.size) options.redraw(changed);
  return changed;
}

function show(text, isProblem = false) {
  state.textContent = text;
  state.classList.toggle("unsaved", isProblem);
}

// The browser's other tabs share this copy.
function kept() {
  const text = localStorage.getItem(storageKey) ?? "{}";
  if (text.startsWith("{")) return JSON.parse(text);
  // An earlier release kept the whole form, undated, so its answers count as the oldest.
  const data = new URLSearchParams(text);
  const questions = [...data].filter(([name, value]) => value && name !== "step").map(([name]) => questionOf(name));
  return Object.fromEntries(questions.map((each) => [each, { values: valuesOf(each, data), page: pageId, made: 0 }]));
}

function withKept(action) {
  try {
    const changes = kept();
    action(changes);
    if (Object.keys(changes).length) localStorage.setItem(storageKey, JSON.stringify(changes));
    else localStorage.removeItem(storageKey);
  } catch {
    // The browser blocks storage. The server still gets every draft.
  }
}

function forget(confirmed) {
  for (const [question, change] of confirmed) if (unsaved.get(question) === change) unsaved.delete(question);
  withKept((changes) => {
    for (const [question, { made }] of confirmed) if (changes[question]?.made === made) delete changes[question];
  });
}

const entered = () => new URLSearchParams(new FormData(form));

function draft() {
  const body = entered();
  const report = ({ page, made }) => ({ page, order: made, age: Math.max(0, Date.now() - made) });
  body.set("changes", JSON.stringify(Object.fromEntries([...unsaved].map(([name, change]) => [name, report(change)]))));
  return body;
}

async function post(url, body) {
  const response = await fetch(url, { method: "POST", body, redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) });
  // A tunnel that is down may answer 404 in the server's place.
  if (response.status >= 500 || [404, 429].includes(response.status)) throw new Error(response.statusText);
  return response;
}

function schedule(delay) {
  clearTimeout(timer);
  timer = setTimeout(flush, delay);
}

// Sends one request at a time. Once the page starts to navigate away, it sends no more.
async function flush() {
  if (isBusy) return;
  isBusy = true;
  try {
    if (await save()) return;
  } catch {
    hasFailed = true;
    if (unsaved.size || isSending) {
      show(gettext("Not saved yet. Your work is kept here, and we keep trying."), true);
      form.append(advice);
      schedule(RETRY_MS);
    }
  }
  isBusy = false;
}

// Resolves to whether the page is being left.
async function save() {
  const sent = [...unsaved];
  // Over a bad connection a plain save goes first, to learn whether the form was sent from somewhere else.
  const sends = isSending && options.repliesWithNext && navigator.onLine && !hasFailed;
  const wasSentBefore = wasSent;
  wasSent ||= sends;
  const response = await post(sends ? location.pathname : form.dataset.draft, draft());
  hasFailed = false;
  advice.remove();
  if (sends && (response.type === "opaqueredirect" || response.headers.has("Content-Location"))) {
    const next = await response.text();
    forget(sent);
    return isSending && next ? showNext(next) : leave();
  }
  wasSent = wasSentBefore;
  const hasMovedOn = response.status === MOVED_ON;
  if (!response.ok && !hasMovedOn) {
    if (!isSending) throw new Error(response.statusText);
    form.submit(); // The server refused it. An ordinary submit shows the reason.
    return true;
  }
  const answers = hasMovedOn ? [] : Object.entries(await response.json());
  forget(sent);
  const changed = fillIn(answers.filter(([question]) => !unsaved.has(question)));
  if (isSending && changed.size) cancelSending();

  if (unsaved.size) schedule(isSending ? 0 : PAUSE_MS);
  else if (hasMovedOn) return leave();
  else if (isSending) return options.repliesWithNext && !sends && navigator.onLine ? save() : send();
  else if (wasCancelled) show(gettext("Saved, but not sent: it changed after you pressed the button. Press it again."), true);
  else if (sent.length || changed.size) show(gettext("Saved"));
  return false;
}

function showNext(page) {
  try {
    sessionStorage.setItem("next", JSON.stringify({ address: location.pathname, page }));
  } catch {
    return leave(); // The browser blocks storage, or the page is too large for it.
  }
  location.replace(NEXT_PAGE);
  return true;
}

// Has the browser cache what `showNext` needs, while the rater is still answering.
function prepareNext() {
  for (const url of [NEXT_PAGE, NEXT_SCRIPT]) fetch(url).then((response) => response.blob()).catch(() => {});
}

// Sends the form without its changes, so that the server takes it or says what is wrong.
async function send() {
  wasSent = true;
  const response = await post(location.pathname, entered());
  if (response.type === "opaqueredirect") return leave();
  if (isSending) form.submit(); // The server refused it. An ordinary submit shows the reason.
  else schedule(0);
  return isSending;
}

// "?sent" asks the server to explain that it did not take the page as it now stands.
function leave() {
  location.replace(location.pathname + (isSending && wasSent ? "" : "?sent"));
  return true;
}

// Only what was on the page when the button was pressed may be sent.
function cancelSending() {
  isSending = false;
  wasCancelled = true;
}

function noteChange({ target }) {
  if (!target.name) return;
  const isAnswer = !target.matches("[data-stamp]"); // A stamp waits for the next save.
  if (isSending && isAnswer) cancelSending();
  const question = questionOf(target.name);
  const earlier = unsaved.get(question); // A change from before a reload keeps its page id.
  lastMade = Math.max(Date.now(), lastMade + 1, (earlier?.made ?? 0) + 1);
  const change = { values: valuesOf(question), page: earlier?.page ?? pageId, made: lastMade };
  unsaved.set(question, change);
  withKept((changes) => (changes[question] = change));
  if (!isAnswer) return;
  if (!state.classList.contains("unsaved")) show(gettext("Saving…"));
  schedule(PAUSE_MS);
}

// A field called NAME.PART belongs to the question NAME, and `partOf` maps any others.
// `redraw` is called with the questions that a reply changed.
export function saveAsItGoes(choices) {
  options = { partOf: {}, redraw() {}, repliesWithNext: true, ...choices };
  form.autocomplete = "off"; // After a reload, Firefox would put one round's answers into another.

  if (options.repliesWithNext) form.addEventListener("input", prepareNext, { once: true });
  form.addEventListener("input", noteChange);
  form.addEventListener("submit", (event) => {
    if (event.defaultPrevented) return;
    event.preventDefault();
    isSending = true;
    wasCancelled = false;
    show(gettext("Sending…"));
    schedule(0);
  });
  // If the page is left before its next save, the browser delivers the draft afterwards.
  addEventListener("pagehide", () => unsaved.size && navigator.sendBeacon(form.dataset.draft, draft()));
  // Whoever comes back to this page may have carried on elsewhere.
  addEventListener("online", () => schedule(0));
  document.addEventListener("visibilitychange", () => document.hidden || schedule(0));

  withKept((changes) => Object.entries(changes).forEach(([question, change]) => unsaved.set(question, change)));
  if (!unsaved.size) return;
  fillIn([...unsaved].map(([question, { values }]) => [question, values]));
  show(gettext("Saving…"));
  schedule(0);
}
