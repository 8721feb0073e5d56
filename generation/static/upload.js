// The page that uploads outputs: a folder's paths, what the upload would change in the corpus named, and storing it.

const MOST_FILES = 100;
const TYPING_PAUSE = 500;
const NO_ANSWER = "The server did not confirm. Press the button again: nothing is stored twice.";

const form = document.querySelector("form[data-preview]");
const pickers = [form.elements.file, form.elements.folder];

const parse = (html) => new DOMParser().parseFromString(html ?? "", "text/html");
const errorNotice = (textContent) => Object.assign(document.createElement("p"), { className: "notice error", textContent });

// The server sees only a file's own name, though its folder may be what names the system.
form.addEventListener("formdata", ({ formData }) => {
  for (const file of pickers.flatMap((picker) => [...picker.files])) {
    formData.append("path", file.webkitRelativePath || file.name);
  }
});

for (const picker of pickers) {
  picker.addEventListener("change", (event) => {
    pickers.find((other) => other !== picker).value = "";
    if (picker.files.length <= MOST_FILES) return;
    event.stopPropagation();
    const notice = errorNotice(`That is ${picker.files.length} files, and the limit is ${MOST_FILES}. Zip them, and choose the zip.`);
    document.getElementById("preview").replaceChildren(notice);
    picker.value = "";
  });
}

// Only the notice is redrawn, so that typing and the button are not disturbed.
let timer;
form.addEventListener("input", ({ target }) => {
  if (target.name !== "corpus") return;
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const name = target.value;
    const response = await fetch(form.action, { method: "POST", body: new FormData(form) }).catch(() => null);
    const fresh = parse(await response?.text()).getElementById("changes");
    if (fresh && name === target.value) document.getElementById("changes")?.replaceWith(fresh);
  }, TYPING_PAUSE);
});

// The page is left only once the outputs are stored, since a page that comes back has lost its chosen files.
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = event.submitter;
  if (!button) return;
  const request = { method: "POST", body: new FormData(form, button), headers: { "X-Requested-With": "fetch" } };
  clearTimeout(timer);
  button.disabled = true;
  const response = await fetch(form.action, request).catch(() => null);
  const text = await response?.text().catch(() => null);
  button.disabled = false;
  if (text && response.ok && response.headers.get("Content-Type") === "application/json") return location.assign(JSON.parse(text).next);
  const page = parse(text);
  const fresh = page.getElementById("preview");
  if (fresh) document.getElementById("preview").replaceChildren(...fresh.childNodes);
  else document.getElementById("changes").replaceChildren(errorNotice(page.getElementById("refusal")?.textContent ?? NO_ANSWER));
  form.elements.corpus?.focus();
});
