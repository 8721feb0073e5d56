// The design page's list of questions: adding, removing, moving, and changing a question's type.

const LABELS = { up: "Move NAME up", down: "Move NAME down", remove: "Remove NAME" };
const OWN = ["name", "text", "needs_reference"]; // A question keeps these under any type.

const prefixOf = (question) => question.querySelector("[name=questions]").value;
const setting = (question, name) => question.querySelector(`[name="${prefixOf(question)}-${name}"]`);
const nameOf = (question) => setting(question, "name").value.trim() || "New question";
const fieldsIn = (question) => [...question.querySelectorAll(".fields [name]")];
const settingOf = (field) => field.name.replace(/^q\d+-/, "");

function copy(fields, question) {
  for (const field of fields) Object.assign(setting(question, settingOf(field)), { value: field.value, checked: field.checked });
}

export function setUpQuestionList(section, onChange) {
  const list = section.querySelector("ol");
  const restore = section.querySelector("[data-question=restore]");
  const say = (news) => (section.querySelector("[role=status]").textContent = news);
  const removed = [];
  const setAside = new Map(); // By prefix and type, so that trying another type loses nothing.
  let lastNumber = Math.max(0, ...[...list.children].map((question) => Number(prefixOf(question).slice(1))));

  // A new question starts with the settings of the last one of its type, such as a scale's points.
  function blank(type, prefix) {
    const holder = document.createElement("ol");
    holder.innerHTML = section.querySelector(`template[data-type="${type}"]`).innerHTML.replaceAll("__prefix__", prefix);
    const model = [...list.children].findLast((each) => each.dataset.type === type);
    if (model) copy(fieldsIn(model).filter((field) => !OWN.includes(settingOf(field))), holder.firstElementChild);
    return holder.firstElementChild;
  }

  function relabel() {
    for (const question of list.children) {
      question.querySelector("[data-name]").textContent = nameOf(question);
      const isAtEnd = { up: !question.previousElementSibling, down: !question.nextElementSibling };
      for (const button of question.querySelectorAll("[data-question]")) {
        button.ariaLabel = button.title = LABELS[button.dataset.question].replace("NAME", () => nameOf(question));
        button.ariaDisabled = String(Boolean(isAtEnd[button.dataset.question]));
      }
    }
    restore.hidden = !removed.length;
  }

  // The neighbour is what moves, so that the button keeps the focus.
  function move(question, neighbour, side) {
    if (!neighbour) return;
    question[side](neighbour);
    say(`${nameOf(question)} is now question ${[...list.children].indexOf(question) + 1}.`);
  }

  const actions = {
    up: (question) => move(question, question.previousElementSibling, "after"),
    down: (question) => move(question, question.nextElementSibling, "before"),
    add() {
      const question = list.appendChild(blank(section.querySelector("template").dataset.type, `q${++lastNumber}`));
      question.querySelector("details").open = true;
      setting(question, "type").focus();
    },
    remove(question) {
      removed.push([question, [...list.children].indexOf(question)]);
      question.remove();
      say(`${nameOf(question)} is removed.`);
      restore.hidden = false;
      restore.focus();
    },
    restore() {
      const [question, index] = removed.pop();
      list.insertBefore(question, list.children[index] ?? null);
      question.querySelector("summary").focus();
    },
  };

  // The type's own field stays in place, and the fields after it are swapped.
  function changeType(question, select) {
    const prefix = prefixOf(question);
    const afterType = (each) => [...each.querySelector(".fields").children].slice(1);
    const [old, own] = [afterType(question), fieldsIn(question).filter((field) => OWN.includes(settingOf(field)))];
    setAside.set(`${prefix} ${question.dataset.type}`, old);
    const fresh = setAside.get(`${prefix} ${select.value}`) ?? afterType(blank(select.value, prefix));
    old.forEach((field) => field.remove());
    question.querySelector(".fields").append(...fresh);
    copy(own, question);
    question.dataset.type = select.value;
    question.querySelector("summary small").textContent = select.selectedOptions[0].text;
  }

  section.addEventListener("click", ({ target }) => {
    if (!target.dataset.question) return;
    actions[target.dataset.question](target.closest("li"));
    relabel();
    onChange();
  });
  list.addEventListener("input", ({ target }) => {
    const question = target.closest(".question-list > li");
    if (target === setting(question, "type")) changeType(question, target);
    relabel();
  });
  relabel();
}
