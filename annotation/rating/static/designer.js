// The design page of a rating study. Its preview is a round that the server draws from the form as it stands.

import { setUpQuestionList } from "./question_list.js";

const PAUSE = 300; // Milliseconds without typing, after which the preview is drawn.
const DESKTOP = 1200; // Pixels.
const MARGIN = 100; // Pixels, which clear the round's own header.
const NO_REPLY = "The server gave no preview. It is asked again at your next change.";

const form = document.getElementById("design");
const preview = document.getElementById("preview");
const screen = preview.querySelector(".screen");
const problem = document.getElementById("preview-problem");
const wide = document.getElementById("preview-wide");
let timer, latest, shownPage;

async function ask() {
  if (form.querySelector("fieldset").disabled) return fetch(preview.dataset.url);
  const body = new URLSearchParams(new FormData(form));
  body.set("repeatable", "");
  return fetch(preview.dataset.url, { method: "POST", body });
}

async function redraw() {
  const request = (latest = ask());
  const reply = await request.then((response) => response.json()).catch(() => ({ problem: NO_REPLY }));
  if (request !== latest) return;
  problem.textContent = reply.problem ?? "";
  if (reply.page && reply.page !== shownPage) show((shownPage = reply.page));
}

// A new frame adds nothing to the browser's history. It loads unseen, so it neither flickers nor takes the focus.
function show(page) {
  screen.querySelector(".loading")?.remove();
  const old = screen.querySelector("iframe");
  const frame = Object.assign(document.createElement("iframe"), { title: "Preview of a round", className: "loading", inert: true });
  frame.srcdoc = page;
  frame.addEventListener("load", () => {
    frame.contentWindow.scrollTo(0, old?.contentWindow.scrollY ?? 0);
    // A link to a part of the round would otherwise load this page in the frame.
    frame.contentDocument.addEventListener("click", (event) => event.target.closest("a") && event.preventDefault());
    reveal(frame);
    old?.remove();
    Object.assign(frame, { className: "", inert: false });
  });
  screen.append(frame);
}

// Scroll the frame, and not the page, to what is being edited, unless that is in view.
function reveal(frame) {
  const [view, field] = [frame.contentWindow, document.activeElement];
  if (field.name === "instructions") return view.scrollTo(0, 0);
  const text = field.closest(".question-list > li")?.querySelector("[name$=-text]").value.trim().replace(/\s+/g, " ");
  const question = text && [...view.document.querySelectorAll(".question")].find((each) => each.textContent.includes(text));
  const top = question ? question.getBoundingClientRect().top : MARGIN;
  if (top < MARGIN || top > view.innerHeight / 2) view.scrollBy(0, top - MARGIN);
}

function redrawSoon() {
  clearTimeout(timer);
  timer = setTimeout(redraw, PAUSE);
}

function fit() {
  screen.style.setProperty("--scale", wide.ariaPressed === "true" ? screen.clientWidth / DESKTOP : 1);
}

wide.addEventListener("click", () => {
  wide.ariaPressed = String(wide.ariaPressed !== "true");
  fit();
});
new ResizeObserver(fit).observe(screen);
setUpQuestionList(document.getElementById("questions"), redrawSoon);
form.addEventListener("input", redrawSoon);
redraw();
