// The editor of a deck. A slide is sent with the wording that this page last knew, so that the server can
// merge the change with any that came from elsewhere. Each reply is the whole page, and we redraw from it.

const PAUSE = 600, POLL = 1500, RETRY = 4000, TIMEOUT = 30000; // All are in milliseconds.
const OFFLINE = "Not saved: the server does not answer, or you were signed out. Keep this page open, and we keep trying.";

const byId = (id) => document.getElementById(id);
const [editor, list, status] = ["editor", "slides", "saved"].map(byId);
const known = new WeakMap(); // Maps each slide to its last saved wording, and to the HTML that it was drawn from.
let queue = Promise.resolve(), waiting = 0, timer, unanswered;

const wording = (slide) => [
  ["title", slide.querySelector("[name=title]").value],
  ["figure", slide.querySelector(":checked")?.value ?? ""],
  ...[...slide.querySelectorAll("[name=bullet]")].filter(({ value }) => value).map(({ value }) => ["bullet", value]),
];
const remember = (slide) => known.set(slide, { seen: wording(slide), html: slide.outerHTML });
const isChanged = (slide) => JSON.stringify(wording(slide)) !== JSON.stringify(known.get(slide).seen);
const isInUse = (slide) => isChanged(slide) || slide.matches(":active") || slide.querySelector("textarea:focus");
const changed = () => [...list.children].filter(isChanged);
const announce = (text) => (byId("announcement").textContent = text);

function report(text, isBad = false) {
  status.textContent = text;
  status.classList.toggle("unsaved", isBad);
}

// Talking to the server

const tokens = (page) => [...page.querySelectorAll("[name=csrfmiddlewaretoken]")];

async function load(body, mayRenewToken = true) {
  const [url, method] = body ? [editor.dataset.changes, "POST"] : [location.href, "GET"];
  const response = await fetch(url, { method, body, signal: AbortSignal.timeout(TIMEOUT) }).catch(() => null);
  if (body && response?.status === 403 && mayRenewToken) {
    // Signing in again, in any tab, replaces the CSRF token.
    const [{ name, value }] = tokens(await load());
    for (const field of tokens(document)) field.value = value;
    body.set(name, value);
    return load(body, false);
  }
  const text = (await response?.text().catch(() => null)) ?? "";
  const page = new DOMParser().parseFromString(text, "text/html");
  if (!page.getElementById("slides")) throw new Error(response?.status === 400 && text ? text : OFFLINE);
  return page;
}

// A change is sent again, exactly as it was, until it is answered. Its key lets the server apply it only once.
function send(fields, onAnswer = () => {}) {
  const token = ["csrfmiddlewaretoken", tokens(editor)[0].value];
  const key = ["idempotency-key", crypto.getRandomValues(new Uint32Array(4)).join("-")];
  unanswered = { body: new URLSearchParams([token, key, ...fields]), onAnswer };
  return resend();
}

async function resend() {
  const page = await load(unanswered.body).catch((error) => {
    if (error.message !== OFFLINE) unanswered = null; // A refusal is an answer too.
    throw error;
  });
  unanswered.onAnswer();
  unanswered = null;
  return page;
}

function save(slide) {
  const mine = wording(slide);
  const seen = known.get(slide).seen.map(([name, value]) => [`seen-${name}`, value]);
  return send([["slide", slide.dataset.slide], ["do", "edit"], ...mine, ...seen], () => known.set(slide, { seen: mine }));
}

// Saves what has changed, does the action if there is one, and redraws. Resolves to whether all went well.
function sync(action) {
  clearTimeout(timer);
  waiting += Boolean(action);
  queue = queue.then(async () => {
    try {
      // Pressing a button again, because nothing seemed to happen, asks for the same change.
      const isRepeat = action?.every(([name, value]) => unanswered?.body.get(name) === value);
      let page = unanswered && (await resend());
      for (const slide of changed()) page = await save(slide);
      if (action && !isRepeat) page = await send(action);
      if (page && !changed().length) report("Saved");
      redraw(page ?? (await load()));
      if (changed().length || byId("jobs").hasAttribute("data-active")) later(POLL);
      return true;
    } catch ({ message }) {
      if (action || unanswered || changed().length) report(message, true);
      if (message === OFFLINE) later(RETRY);
      return false;
    } finally {
      waiting -= Boolean(action);
    }
  });
  return queue;
}

function later(delay) {
  clearTimeout(timer);
  timer = setTimeout(sync, delay);
}

// Drawing

function replace(old, fresh) {
  const controls = (part) => [...part.querySelectorAll("button, input, summary")];
  const focused = document.activeElement, place = controls(old).indexOf(focused);
  if (old.querySelector("details[open]")) fresh.querySelector("details")?.setAttribute("open", "");
  old.replaceWith(fresh);
  if (place < 0) return;
  const same = focused.type === "radio" ? ":checked" : focused.dataset.do && `[data-do="${focused.dataset.do}"]`;
  (same ? fresh.querySelector(same) : controls(fresh)[place])?.focus({ preventScroll: true });
}

function redraw(page) {
  for (const part of editor.querySelectorAll("[data-redrawn]")) replace(part, page.getElementById(part.id));
  const slides = [...page.getElementById("slides").children].map((fresh) => {
    const old = byId(fresh.id);
    if (old && (isInUse(old) || known.get(old).html === fresh.outerHTML)) return old;
    remember(fresh);
    if (old) replace(old, fresh);
    return fresh;
  });
  for (const old of [...list.children]) if (!slides.includes(old) && !isChanged(old)) old.remove();
  const focused = document.activeElement;
  slides.forEach((slide, place) => list.children[place] === slide || list.insertBefore(slide, list.children[place]));
  if (focused !== document.activeElement) focused.focus(); // Moving an element takes the focus from it.
}

// Acting

async function act(action, from) {
  const slide = from.closest("[data-slide]");
  const before = new Set([...list.children].map(({ id }) => id));
  const neighbour = slide?.nextElementSibling?.id ?? slide?.previousElementSibling?.id;
  const fields = [["do", action], ["system", byId("system").value]];
  if (!(await sync(slide ? [...fields, ["slide", slide.dataset.slide]] : fields))) return;
  if (action === "up" || action === "down") {
    const moved = byId(slide.id);
    moved.scrollIntoView({ block: "nearest" });
    announce(`Slide ${[...list.children].indexOf(moved) + 1} of ${list.children.length}`);
  } else if (action === "delete") {
    (byId(neighbour)?.querySelector("[data-do=delete]") ?? byId("add-slide")).focus();
    report("Deleted. You can restore it below the last slide.");
  } else if (action !== "write") {
    [...list.children].find(({ id }) => !before.has(id))?.querySelector("textarea").focus();
  }
}

function editBullets(action, from) {
  const slide = from.closest("[data-slide]"), bullets = slide.querySelector("ul"), bullet = from.closest("li");
  if (action === "add") {
    const added = byId("new-bullet").content.firstElementChild.cloneNode(true);
    bullets.insertBefore(added, bullet?.nextElementSibling);
    return added.querySelector("textarea").focus();
  }
  if (action === "delete") {
    (bullet.nextElementSibling?.querySelector("[data-bullet=delete]") ?? slide.querySelector("[data-bullet=add]")).focus();
    bullet.remove();
    announce("Bullet deleted");
  } else {
    // The neighbour is what moves, so that this bullet keeps the focus.
    const neighbour = action === "up" ? bullet.previousElementSibling : bullet.nextElementSibling;
    if (neighbour) bullet[action === "up" ? "after" : "before"](neighbour);
    announce(`Bullet ${[...bullets.children].indexOf(bullet) + 1} of ${bullets.children.length}`);
  }
  sync();
}

editor.addEventListener("click", ({ target }) => {
  if (target.dataset.do) act(target.dataset.do, target);
  if (target.dataset.bullet) editBullets(target.dataset.bullet, target);
});

list.addEventListener("keydown", (event) => {
  const { target, key } = event, isBullet = target.name === "bullet";
  if (!target.matches("textarea") || event.isComposing) return;
  const move = event.altKey && { ArrowUp: "up", ArrowDown: "down" }[key];
  if (!move && key !== "Enter") return;
  event.preventDefault();
  if (isBullet) return editBullets(move || "add", target);
  if (!move) target.closest("[data-slide]").querySelector("[data-do=write]").focus(); // A slide being typed in is not redrawn.
  act(move || "write", target);
});

list.addEventListener("input", ({ target }) => {
  report("Saving…");
  later(target.type === "radio" ? 0 : PAUSE);
});
list.addEventListener("focusout", ({ target }) => target.matches("textarea") && later(PAUSE / 2));

byId("download").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (await sync()) event.target.submit();
});
addEventListener("focus", () => sync());
addEventListener("online", () => sync());
addEventListener("beforeunload", (event) => {
  if (!changed().length && !waiting && !unanswered) return;
  sync();
  event.preventDefault(); // The browser asks before leaving, and meanwhile the change is saved.
});

[...list.children].forEach(remember);
if (byId("jobs").hasAttribute("data-active")) later(POLL);
