// The small behaviours of researchers' pages, each switched on by a data attribute.

const NOT_SENT = "The file could not be sent. It can have up to 200 MB. Choose it again.";

const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

// data-live="SECONDS": the element is fetched again, for as long as the server keeps the attribute on it.
function keepLive(region) {
  if (!region?.dataset.live) return;
  const isInUse = () => region.querySelector(":focus, details[open]");
  setTimeout(async () => {
    if (document.hidden || isInUse()) return keepLive(region);
    const page = await fetch(location.href).then(parse, () => null);
    const fresh = page?.getElementById(region.id);
    if (!fresh || isInUse()) return keepLive(region);
    region.replaceWith(fresh);
    keepLive(fresh);
  }, region.dataset.live * 1000);
}
document.querySelectorAll("[data-live]").forEach(keepLive);

// data-preview="ID": each change sends the form and redraws that element, while the chosen file stays put.
for (const form of document.querySelectorAll("form[data-preview]")) {
  const region = () => document.getElementById(form.dataset.preview);
  let latest;
  async function send() {
    const request = (latest = fetch(form.action, { method: "POST", body: new FormData(form) }));
    const page = await request.then(parse, () => null);
    if (request !== latest) return;
    const fresh = page?.getElementById(form.dataset.preview);
    if (!fresh) return (region().textContent = page?.getElementById("refusal")?.textContent ?? NOT_SENT);
    const focused = document.activeElement.id;
    region().replaceChildren(...fresh.childNodes);
    document.getElementById(focused)?.focus();
  }
  form.addEventListener("change", ({ target }) => {
    if (target.type === "text") return; // A name changes nothing in the preview.
    if (target.type === "file") region().textContent = "Reading…";
    send();
  });
}

// data-confirm="QUESTION": asked before the form is sent.
document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// data-once: a second click would make the browser drop the first reply, and with it the cookie that signs someone in.
const RESEND_AFTER_MS = 10_000; // By then the reply may be lost.
for (const form of document.querySelectorAll("form[data-once]")) {
  let sentAt = -Infinity;
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - sentAt < RESEND_AFTER_MS) event.preventDefault();
    else sentAt = event.timeStamp;
  });
}

document.addEventListener("click", async ({ target }) => {
  // data-copy: copies the field before the button.
  if (target.matches("[data-copy]")) {
    const field = target.previousElementSibling;
    field.select();
    await navigator.clipboard?.writeText(field.value);
    target.textContent = navigator.clipboard ? "Copied" : "Selected";
  }
  // data-add, inside data-entries="PREFIX": adds a form to a Django formset.
  if (target.matches("[data-add]")) {
    const entries = target.closest("[data-entries]");
    const total = entries.querySelector(`[name="${entries.dataset.entries}-TOTAL_FORMS"]`);
    const blank = entries.querySelector("template");
    blank.insertAdjacentHTML("beforebegin", blank.innerHTML.replaceAll("__prefix__", total.value++));
    blank.previousElementSibling.querySelector("input").focus();
  }
});
