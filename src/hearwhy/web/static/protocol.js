// The guided recording of a visit.

import "./files.js";
import { Microphone } from "./microphone.js";
import { clearVerdicts, saveTake } from "./saving.js";
import { ask, tell } from "./server.js";

const BEFORE_PICTURE_S = 0.6;
const LONGEST_S = 10 * 60;
const DOUBLE_PRESS_MS = 500;
const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];
const record = find("#record");
const sentence = find("[name=sentence]");
const cue = find("#cue select");
const scene = find("#scene select");
const steps = findAll("button[data-task]");
const pictures = findAll(".stage img[data-word]");
let microphone = null;
let phase = "idle"; // then "opening", then "live"
let changedAt = -Infinity;
let step = steps[0];
let picture = 0;
let promptTime = null;
let hasBegun = false;

const isNaming = () => step.dataset.task === "naming";
const isLive = () => phase === "live";

function show() {
  const { task, instruction, words } = step.dataset;
  const isBusy = phase !== "idle";
  for (const each of steps) {
    each.ariaPressed = each === step;
    each.disabled = isBusy && each !== step;
  }
  const text = task === "speech" ? sentence.value : words;
  find("#instruction").textContent = instruction;
  find("#words").textContent = text.replace(/([.?!]) /g, "$1\n");
  find("#words").classList.toggle("long", text.length > 60);
  find("#sentence").hidden = task !== "speech";
  find("#scene").hidden = task !== "discourse";
  find("#cue").hidden = !isNaming() || !pictures.length;
  find("#no-pictures").hidden = !isNaming() || pictures.length > 0;
  for (const [at, each] of pictures.entries()) each.hidden = !(isLive() && promptTime !== null && at === picture);
  for (const each of findAll(".stage img[data-scene]")) each.hidden = task !== "discourse" || each.dataset.scene !== scene.value;
  find(".stage").classList.toggle("live", isLive());
  const counted = isNaming() && pictures.length ? ` ${picture + 1} of ${pictures.length}` : "";
  record.textContent = isLive() ? "Stop" : `Record${counted}`;
  record.disabled = isNaming() && !pictures.length;
  find("#back").disabled = isBusy || !placeAt(-1);
  find("#next").disabled = isBusy || !placeAt(1);
}

// The step and the picture that come before or after these.
function placeAt(offset) {
  if (isNaming() && pictures[picture + offset]) return [step, picture + offset];
  const other = steps[steps.indexOf(step) + offset];
  return other?.parentElement === step.parentElement ? [other] : null;
}

function firstUnnamed() {
  const named = findAll(".takes [data-task=naming]").map((each) => each.dataset.text);
  return pictures.findIndex((each) => !named.includes(each.dataset.word));
}

function choose(chosen, at = Math.max(0, firstUnnamed())) {
  if (phase !== "idle") return;
  step = chosen;
  picture = at;
  cue.value = "";
  clearVerdicts();
  show();
}

// How many good takes each step has. A page that is opened again goes on where the visit was left.
function showProgress() {
  const open = [];
  for (const each of steps) {
    const { task, takes } = each.dataset;
    const done = findAll(`.takes [data-task=${task}][data-counts]`).length;
    const wanted = task === "naming" && takes ? pictures.length : Number(takes ?? 0);
    each.querySelector("small").textContent = wanted ? `${done}/${wanted}` : done || "";
    each.classList.toggle("done", wanted > 0 && done >= wanted);
    if (done < wanted) open.push(each);
  }
  if (!hasBegun && open.length) choose(open[0]);
  hasBegun = true;
}

function enter(next) {
  phase = next;
  changedAt = performance.now();
  show();
}

async function start() {
  enter("opening");
  try {
    await ask(import.meta.url, { cache: "no-store" }); // a take that could not be saved is not begun
    if (!microphone?.isWorking) {
      microphone?.close();
      microphone = await Microphone.open(heard, lost);
    }
  } catch (error) {
    tell(error.message);
    return enter("idle");
  }
  tell(microphone.isCleaned ? "This browser cleans the sound, which changes the measures. Use another if you can." : "");
  for (const each of findAll("audio")) each.pause();
  clearVerdicts();
  promptTime = null;
  microphone.start();
  enter("live");
}

// The take's own length is its only clock, so no timer can outlive it.
function heard(level) {
  find("#level").value = level;
  if (!isLive()) return;
  find("#seconds").textContent = `${microphone.seconds.toFixed(1)} s`;
  if (microphone.seconds >= LONGEST_S) return stop();
  if (isNaming() && promptTime === null && microphone.seconds >= BEFORE_PICTURE_S) {
    promptTime = microphone.seconds;
    show();
  }
}

function lost() {
  find("#level").value = find("#level").min;
  if (isLive()) stop();
}

function stop() {
  const { task } = step.dataset;
  const isWhole = microphone.isWorking;
  const sound = microphone.stop();
  if (!isWhole) tell("The microphone was lost during this take. Check it, and record again.");
  if (!isNaming()) {
    saveTake(sound, { task, text: task === "speech" ? sentence.value : "" });
  } else if (promptTime !== null) {
    saveTake(sound, { task, text: pictures[picture].dataset.word, prompt_time: promptTime, cue: cue.value });
    cue.value = "";
    if (isWhole && pictures[picture + 1]) picture++;
  }
  promptTime = null;
  enter("idle");
}

record.addEventListener("click", ({ detail }) => {
  if (detail > 1 || performance.now() - changedAt < DOUBLE_PRESS_MS) return;
  if (phase === "idle") start();
  else if (isLive()) stop();
});
record.addEventListener("keydown", (event) => event.repeat && event.preventDefault());
for (const [id, offset] of [["#back", -1], ["#next", 1]]) {
  find(id).addEventListener("click", ({ detail }) => detail < 2 && choose(...placeAt(offset)));
}
for (const each of steps) each.addEventListener("click", () => choose(each));
find("#protocol").addEventListener("click", () => (hasBegun = true));
find("#protocol").addEventListener("input", show);
find("[data-standard]")?.addEventListener("click", ({ target }) => {
  sentence.value = target.dataset.standard;
  sentence.dispatchEvent(new Event("input", { bubbles: true }));
});
document.addEventListener("loaded", showProgress);
addEventListener("beforeunload", (event) => isLive() && event.preventDefault());
show();
if (find("[data-loaded]")) showProgress();
