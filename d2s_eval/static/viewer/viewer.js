// A round whose outputs or source are pictures. Its questions open once their pages have been seen.

import { load, loadInOrder } from "./loading.js";
import { Pages } from "./pages.js";
import { Seen } from "./seen.js";

const TURNING_KEYS = ["ArrowLeft", "ArrowRight", "PageUp", "PageDown"];

const form = document.getElementById("round");
const together = document.getElementById("together");
const boxes = [...form.querySelectorAll(".viewing")];
const outputs = boxes.map((box) => new Pages(box.querySelector(".page-viewer")));
const papers = [...document.querySelectorAll("#paper .page-viewer")].map((element) => new Pages(element));
const records = boxes.map((box, index) => new Seen(box, outputs[index], unlock));
const isPreview = !form.dataset.draft;

function unlock() {
  for (const asked of form.querySelectorAll("fieldset.asked")) {
    const about = asked.closest(".panel") ?? form;
    asked.disabled = !isPreview && records.some(({ box, unseen }) => unseen && about.contains(box));
  }
}

// Keys go to the pages that have the focus. With the focus on no control, the arrows go to those being looked at.
function addressed({ key, target }) {
  const focused = [...outputs, ...papers].find(({ element }) => element.contains(target));
  if (focused || !["ArrowLeft", "ArrowRight"].includes(key) || target.matches("input, textarea, select")) return focused;
  const inView = records.filter(({ pages }) => pages.isOnScreen);
  const inHand = inView.find(({ box }) => box.closest(".panel").contains(target)) ?? inView.find(({ box }) => box.matches(":hover"));
  return (inHand ?? inView.find(({ unseen }) => unseen) ?? inView[0])?.pages;
}

addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const pages = addressed(event);
  // A key that is held down must not run through a whole deck.
  const isHeldTurn = event.repeat && pages?.zoom.level === 1 && TURNING_KEYS.includes(event.key);
  if (isHeldTurn || (!event.repeat && pages?.press(event.key))) event.preventDefault();
}, true);

form.addEventListener("turning", (event) => {
  if (!together?.checked) return;
  event.preventDefault();
  for (const pages of outputs) pages.show(pages.index + event.detail);
});
document.addEventListener("click", ({ target }) => target.closest("[data-paper]") && papers[0].enlarge());

// Outputs take turns, so that each one's next page comes before anyone's last.
const inTurns = (lists) => lists.flatMap((list) => [...list.entries()]).sort(([a], [b]) => a - b).map(([, image]) => image);
const thumbnails = (pages) => pages.thumbnails.map((button) => button.firstElementChild);
const everything = (all) => [
  ...all.flatMap((pages) => pages.images.slice(0, 2)),
  ...inTurns(all.map(thumbnails)),
  ...inTurns(all.map((pages) => pages.images)),
  ...all.flatMap((pages) => pages.larger.filter(Boolean)),
];

unlock();
for (const pages of outputs) pages.draw();
await Promise.all(outputs.map((pages) => load(pages.images[0])));
// A ranking has no words to recall each output by, so it gets their first pages.
for (const row of form.querySelectorAll(".ranking li")) {
  const { src } = outputs[row.dataset.position - 1]?.images[0] ?? {};
  if (src) row.querySelector(".grip").after(Object.assign(new Image(), { src, alt: "", draggable: false }));
}
if (document.readyState !== "complete") await new Promise((resolve) => addEventListener("load", resolve));
if (isPreview) await loadInOrder(outputs.flatMap(thumbnails)); // It is drawn anew at every change of the design.
else await loadInOrder([...everything(outputs), ...everything(papers)]);
form.dataset.loaded = "";
