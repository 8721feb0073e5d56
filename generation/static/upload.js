// The page that uploads outputs: a folder's paths, and what the upload would change in the corpus named.

const MOST_FILES = 100;
const TYPING_PAUSE = 500;

const form = document.querySelector("form[data-preview]");
const pickers = [form.elements.file, form.elements.folder];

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
    const notice = Object.assign(document.createElement("p"), { className: "notice error" });
    notice.textContent = `That is ${picker.files.length} files, and the limit is ${MOST_FILES}. Zip them, and choose the zip.`;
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
    const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
    const fresh = page.getElementById("changes");
    if (fresh && name === target.value) document.getElementById("changes")?.replaceWith(fresh);
  }, TYPING_PAUSE);
});
