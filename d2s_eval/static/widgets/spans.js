// Marking errors in a text. A mark is stored as soon as it has its words, its category and its severity.

import { gettext } from "../drafts.js";
import { forgetDigits, form, moveOn, pick } from "../keys.js";
import { Passage } from "./passage.js";

const KINDS = ["category", "severity"];
const isPlaced = ({ start }) => start !== null;
const isWhole = (mark) => KINDS.every((kind) => mark[kind]);
const asRow = ({ start, end, category, severity }) => [start, end, category, severity];

function marksIn(value) {
  try {
    return JSON.parse(value).map(([start, end, category, severity]) => ({ start, end, category, severity }));
  } catch {
    return []; // The field is empty, or the server has said that it cannot be read.
  }
}

function setUpSpans(question) {
  const settings = JSON.parse(question.dataset.spans);
  const weights = question.dataset.weights.trim().split(" ").map(Number);
  const find = (selector) => question.querySelector(selector);
  const [box, editor, list, field, none] = [".passage", ".marker", ".marks", "[type=hidden]", "[data-alone]"].map(find);
  const passage = new Passage(box, settings.text);
  const groups = KINDS.map((kind) => find(`[data-kind=${kind}]`)).filter(Boolean); // A kind with one option has none.
  for (const { dataset, elements } of groups) for (const radio of elements) radio.name = `${field.name}-${dataset.kind}`;
  const say = (text) => (find("[aria-live]").textContent = text);

  let marks = [];
  let stored; // The field's value, as `marks` has it.
  let edited; // The mark in the editor. A new one is not yet among `marks`.
  let group; // The group of options that number keys choose from.
  let pointer; // The kind of pointer that was last used, or nothing after a key.
  let isDragging = false;

  const isNew = () => edited && !marks.includes(edited);
  const unanswered = () => groups.find((each) => !edited[each.dataset.kind]);
  const wordsOf = (mark, unplaced = gettext("a missing part")) => (isPlaced(mark) ? `“${passage.quote(mark)}”` : unplaced);
  const titleOf = (mark) => wordsOf(mark, gettext("A missing part"));
  const kindOf = ({ category, severity }) => `${settings.categories[category - 1]}, ${settings.severities[severity - 1]}`;
  const about = (mark) => ({ words: wordsOf(mark), kind: kindOf(mark) });
  const isGrave = ({ severity }) => weights[severity - 1] > Math.min(...weights);

  // Drawing

  function drawText() {
    passage.draw([...marks, ...(isNew() ? [edited] : [])].filter(isPlaced), (covering) => {
      const piece = document.createElement(covering.length ? "mark" : "span");
      const made = covering.filter((mark) => marks.includes(mark));
      piece.classList.toggle("grave", made.some(isGrave));
      piece.classList.toggle("overlap", made.length > 1);
      piece.classList.toggle("edited", covering.includes(edited));
      piece.title = made.map(kindOf).join("\n");
      piece.marks = made;
      return piece;
    });
  }

  function drawList() {
    const rows = marks.map((mark) => {
      const row = find("template").content.firstElementChild.cloneNode(true);
      const [change, remove] = row.querySelectorAll("button");
      row.classList.toggle("grave", isGrave(mark));
      row.querySelector("bdi").textContent = titleOf(mark);
      row.querySelector("small").textContent = kindOf(mark);
      change.ariaLabel = gettext("Change {words}, {kind}", about(mark));
      remove.ariaLabel = gettext("Remove {words}, {kind}", about(mark));
      change.onclick = () => {
        edit(mark);
        enterEditor();
      };
      remove.onclick = () => discard(mark);
      return row;
    });
    list.replaceChildren(...rows);
  }

  function drawEditor() {
    editor.hidden = !edited;
    none.ariaDisabled = marks.length > 0;
    if (isNew()) none.setCustomValidity(gettext("Finish the mark that you began, or cancel it."));
    else none.setCustomValidity(marks.length || none.checked ? "" : gettext("Mark each error, or else choose “No errors”."));
    if (!none.validity.valid) find(".reminder").textContent = none.validationMessage;
    if (!edited) return;
    find(".marker bdi").textContent = titleOf(edited);
    find("[data-discard]").textContent = isNew() ? gettext("Cancel") : gettext("Remove");
    find("[data-done]").hidden = !isWhole(edited);
    for (const each of groups) {
      each.classList.toggle("keyed", each === group);
      for (const input of each.querySelectorAll("input")) input.checked = Number(input.value) === edited[each.dataset.kind];
    }
  }

  function draw() {
    drawText();
    drawList();
    drawEditor();
  }

  // The answer

  function read() {
    if (field.value === stored) return drawEditor();
    stored = field.value;
    if (!isNew()) edited = undefined;
    marks = marksIn(stored);
    draw();
  }

  function store() {
    const isTwin = (one, other) => isPlaced(one) && String(asRow(one)) === String(asRow(other));
    const distinct = marks.filter((mark, index) => !marks.slice(0, index).some((other) => isTwin(mark, other)));
    marks.sort((one, other) => (one.start ?? Infinity) - (other.start ?? Infinity) || 0);
    if (!edited) marks = marks.filter((mark) => distinct.includes(mark)); // An edit may only be passing through a twin.
    field.value = stored = marks.length ? JSON.stringify(distinct.map(asRow)) : "";
    if (marks.length) none.checked = false;
    draw();
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }

  // Editing

  function edit(mark) {
    edited = mark;
    askFor(groups[0]);
  }

  // Many categories can push the severities out of the editor's view.
  function askFor(next) {
    group = next;
    drawEditor();
    editor.scrollTop = group === groups[0] ? 0 : editor.scrollHeight;
  }

  function begin(stretch) {
    if (!stretch) return;
    if (marks.length >= settings.most) return say(gettext("You can mark at most {most} errors.", settings));
    const given = Object.fromEntries(KINDS.map((kind) => [kind, find(`[data-kind=${kind}]`) ? undefined : 1]));
    edit(isNew() ? Object.assign(edited, stretch) : { ...given, ...stretch });
  }

  function enterEditor() {
    if (!edited) return;
    drawText(); // The selection is about to go, so a highlight takes its place.
    editor.focus({ preventScroll: true });
    reveal();
  }

  // The editor must not cover the words that it is about.
  function reveal() {
    const words = box.querySelector(".edited");
    if (words) words.style.scrollMarginBottom = `${editor.offsetHeight}px`;
    (words ?? editor).scrollIntoView({ block: "nearest" });
  }

  // A finger has no use for the caret, and the next key must find the text ready.
  function leaveEditor(mark) {
    if (pointer === "touch") return getSelection().removeAllRanges();
    box.focus({ preventScroll: true });
    passage.placeCaret(mark.end ?? 0);
  }

  function finish() {
    const mark = edited;
    if (!isWhole(mark)) return;
    if (isNew()) marks.push(mark);
    edited = undefined;
    store();
    say(gettext("Marked {words} as {kind}.", about(mark)));
    leaveEditor(mark);
  }

  function discard(mark) {
    if (mark === edited) edited = undefined;
    if (marks.includes(mark)) {
      marks = marks.filter((each) => each !== mark);
      store();
      say(gettext("Removed {words}.", about(mark)));
    } else {
      draw();
      question.dispatchEvent(new Event("input", { bubbles: true })); // The page may be reminding of this mark.
    }
    leaveEditor(mark);
  }

  function nextGroup() {
    forgetDigits();
    const next = groups[groups.indexOf(group) + 1] ?? unanswered();
    if (next) askFor(next);
    else finish();
  }

  editor.addEventListener("input", (event) => {
    event.stopPropagation(); // These radio buttons are no fields of the form.
    const wasNew = isNew();
    group = event.target.closest("[data-kind]");
    edited[group.dataset.kind] = Number(event.target.value);
    if (!isWhole(edited)) {
      if (pointer) askFor(unanswered());
      return draw();
    }
    if (wasNew && pointer) return finish();
    if (wasNew) marks.push(edited);
    store();
  });
  find("[data-done]").onclick = finish;
  find("[data-discard]").onclick = () => discard(edited);
  find("[data-missing]")?.addEventListener("click", () => {
    begin({ start: null, end: null });
    enterEditor();
  });
  none.addEventListener("click", (event) => {
    if (!marks.length) return;
    event.preventDefault();
    say(gettext("Remove your marks first."));
  });
  none.addEventListener("input", () => {
    edited = undefined;
    draw();
  });

  // Selecting

  function followSelection() {
    const stretch = passage.selected();
    if (!stretch || isDragging) return;
    if (stretch.start < stretch.end) begin(stretch);
    else if (edited && !pointer && document.activeElement === box) edit(undefined);
  }
  document.addEventListener("selectionchange", followSelection);

  // The text is editable only to have a caret. Under a finger it would also get a menu for cutting and pasting.
  box.addEventListener("beforeinput", (event) => event.preventDefault());
  box.addEventListener("compositionend", drawText);
  box.addEventListener("dragstart", (event) => event.preventDefault());
  question.addEventListener("pointerdown", ({ target, pointerType }) => {
    pointer = pointerType;
    box.contentEditable = pointer !== "touch";
    isDragging = pointer !== "touch" && box.contains(target);
  });
  addEventListener("pointerup", () => {
    if (!isDragging) return;
    isDragging = false;
    followSelection();
  });

  // A click on a mark opens it. A tap picks a word, and a second tap stretches the pick to another.
  box.addEventListener("click", (event) => {
    const stretch = passage.selected();
    if (stretch?.start < stretch?.end) return;
    const word = pointer === "touch" && passage.wordUnder(event);
    const under = event.target.marks ?? [];
    if (word && isNew() && isPlaced(edited)) {
      begin({ start: Math.min(word.start, edited.start), end: Math.max(word.end, edited.end) });
    } else if (under.length) edit(under[(under.indexOf(edited) + 1) % under.length]);
    else if (word) begin(word);
    else if (edited) edit(undefined);
    else return;
    drawText();
    if (edited) reveal();
  });

  // Keys

  question.addEventListener("number", (event) => {
    event.preventDefault();
    pointer = undefined;
    if (!edited && event.detail === "0") {
      if (!none.checked) none.click();
      return none.checked && moveOn(question);
    }
    if (!edited && document.activeElement !== box) return box.focus();
    followSelection(); // Its event may still be on its way.
    if (!edited) begin(passage.wordAt(passage.selected()?.start ?? 0));
    if (!edited) return;
    if (document.activeElement !== editor) enterEditor();
    if (!group) finish();
    else if (pick(group.querySelector(".options"), event.detail)) nextGroup();
  });
  question.addEventListener("keydown", (event) => {
    const { key, target } = event;
    pointer = undefined;
    box.contentEditable = true;
    if (target === box && !/^(Arrow|Shift|Control|Alt|Meta)/.test(key)) followSelection();
    if (!edited || (key === "Enter" && target.matches("button"))) return;
    if (key === "Enter" && target === box) enterEditor();
    else if (key === "Enter") nextGroup();
    else if (key === "Escape" && !isNew()) finish();
    else if (["Escape", "Delete", "Backspace"].includes(key)) discard(edited);
    else return;
    event.preventDefault();
  });

  form.addEventListener("redraw", read);
  read();
}

document.querySelectorAll("[data-spans]").forEach(setUpSpans);
