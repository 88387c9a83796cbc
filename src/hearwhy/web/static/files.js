// Files that are chosen or dropped wait in a list, each with its task, until they are added.

import { fields } from "./app.js";
import { clearVerdicts, saveTake } from "./saving.js";

const form = document.querySelector("#drop");
const list = form.querySelector("ul");
const taskNames = new Map(Object.entries(JSON.parse(form.dataset.names)));

// By a word of its name, or several in a row, as in “P7_pa-ta-ka_2”. The longest wins.
function taskIn(words) {
  const runs = words.flatMap((_, first) => words.slice(first).map((_, more) => words.slice(first, first + more + 1).join("")));
  const [longest] = runs.filter((each) => taskNames.has(each)).sort((a, b) => b.length - a.length);
  return taskNames.get(longest);
}

function pictureIn(words) {
  const targets = [...document.querySelectorAll(".stage img[data-word]")].map((each) => each.dataset.word);
  return targets.find((each) => words.includes(each.split("|")[0].toLowerCase()));
}

function fitWords(row) {
  const task = row.querySelector("[name=task]").value;
  const text = row.querySelector("[name=text]");
  text.parentElement.hidden = !["speech", "naming", "ddk"].includes(task);
  text.placeholder = { speech: "the text that is read", naming: "the target", ddk: "pa, ta, ka, pataka" }[task] ?? "";
  text.required = task === "naming";
  const sentence = form.dataset.protocol ? document.querySelector("[name=sentence]").value : "";
  text.value = { speech: sentence, naming: row.target }[task] ?? "";
}

function hold(file) {
  const row = form.querySelector("template").content.firstElementChild.cloneNode(true);
  const words = file.name.toLowerCase().replace(/\.\w+$/, "").match(/\p{L}+/gu) ?? [];
  row.file = file;
  row.target = pictureIn(words);
  const named = taskIn(words) ?? (row.target && "naming");
  row.querySelector("b").textContent = file.name;
  row.querySelector("small").textContent = named ? "Task by its name" : "Check its task";
  row.querySelector("[name=task]").value = named ?? document.querySelector("[data-task][aria-pressed=true]").dataset.task;
  fitWords(row);
  list.append(row);
}

function show() {
  const count = list.children.length;
  const add = form.querySelector("#add-files");
  add.hidden = !count;
  add.textContent = count === 1 ? "Add this file" : `Add these ${count} files`;
}

function holdAll(files) {
  for (const file of files) hold(file);
  show();
  form.scrollIntoView({ block: "nearest" });
}

form.addEventListener("change", ({ target }) => {
  if (target.name === "task") fitWords(target.closest("li"));
  if (target.type !== "file") return;
  holdAll([...target.files]);
  target.value = "";
});

form.addEventListener("click", ({ target }) => {
  if (!target.matches("li button")) return;
  target.closest("li").remove();
  show();
});

form.addEventListener("submit", () => {
  clearVerdicts();
  for (const row of [...list.children]) {
    saveTake(row.file, { ...fields(row), name: row.file.name.slice(-200) });
    row.remove();
  }
  show();
});

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    event.preventDefault();
    form.classList.toggle("over", name === "dragover");
    if (name === "drop") holdAll(event.dataTransfer.files);
  });
}

addEventListener("beforeunload", (event) => list.children.length && event.preventDefault());
