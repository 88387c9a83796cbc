// Corrections on a take's spectrogram. Each is sent as an edit: what was removed, and what was added.

import { change } from "./app.js";
import { newId } from "./server.js";

const SHORTEST_S = 0.02;
const STEP_S = 0.01;
const NEW_S = 0.1;
const QUIET_MS = 400;
const DRAG_FROM_PX = 6;
let chosen = null; // the syllable that has the handles
let lastMove = null; // further moves of the same syllable are one edit

const edges = (part) => [Number(part.dataset.from), Number(part.dataset.to)];
const partsOf = (player) => [...player.querySelectorAll(".tier .part")];
const range = (player) => [Number(player.dataset.left), Number(player.dataset.right)];
const syllableOf = (target) => target.closest(".take[data-trial] .part");

function percent(player, second) {
  const [left, right] = range(player);
  return (100 * (second - left)) / (right - left);
}

function secondAt(player, x) {
  const box = player.querySelector(".plot").getBoundingClientRect();
  const [left, right] = range(player);
  return left + Math.min(Math.max((x - box.left) / box.width, 0), 1) * (right - left);
}

function cover(element, player, from, to) {
  element.style.left = `${percent(player, from)}%`;
  element.style.right = `${100 - percent(player, to)}%`;
}

function make(tag, className) {
  return Object.assign(document.createElement(tag), { className });
}

// The handles lie on the spectrogram, and so never cover a syllable.
function choose(part) {
  for (const each of document.querySelectorAll(".edges")) each.remove();
  chosen?.classList.remove("chosen");
  chosen = part;
  part.classList.add("chosen");
  const player = part.closest(".player");
  const frame = make("span", "edges");
  frame.append(make("span", "handle"), make("span", "handle"));
  cover(frame, player, ...edges(part));
  player.querySelector(".plot").append(frame);
}

function place(part, from, to) {
  const player = part.closest(".player");
  part.dataset.from = from.toFixed(6);
  part.dataset.to = to.toFixed(6);
  cover(part, player, from, to);
  if (part === chosen) cover(player.querySelector(".edges"), player, from, to);
}

function save(player, edit, afterMs) {
  return change(player.querySelector(".exclude").dataset.edits, edit, afterMs);
}

function saveSyllables(player, removed, added, id = newId()) {
  if (id !== lastMove?.id) lastMove = null;
  save(player, { kind: "syllables", id, removed, added }, QUIET_MS);
}

function saveMove(part, before) {
  if (lastMove?.part !== part) lastMove = { part, before, id: newId() };
  saveSyllables(part.closest(".player"), [lastMove.before], [edges(part)], lastMove.id);
}

function moveEdge(part, isEnd, second) {
  const player = part.closest(".player");
  const parts = partsOf(player);
  const [from, to] = edges(part);
  const neighbour = parts[parts.indexOf(part) + (isEnd ? 1 : -1)];
  if (isEnd) {
    const latest = neighbour ? edges(neighbour)[0] : range(player)[1];
    place(part, from, Math.min(Math.max(second, from + SHORTEST_S), latest));
  } else {
    const earliest = neighbour ? edges(neighbour)[1] : range(player)[0];
    place(part, Math.max(Math.min(second, to - SHORTEST_S), earliest), to);
  }
}

function insert(player, from, to) {
  const part = Object.assign(make("button", "part"), { type: "button", textContent: "+" });
  const next = partsOf(player).find((each) => edges(each)[0] > from);
  player.querySelector(".tier").insertBefore(part, next ?? null);
  place(part, from, to);
  return part;
}

function split(part) {
  const player = part.closest(".player");
  const [from, to] = edges(part);
  if (to - from <= 2 * SHORTEST_S) return;
  place(part, from, (from + to) / 2);
  const second = insert(player, (from + to) / 2, to);
  saveSyllables(player, [[from, to]], [edges(part), edges(second)]);
}

function remove(part) {
  const player = part.closest(".player");
  const neighbour = part.nextElementSibling ?? part.previousElementSibling;
  if (!neighbour) return;
  saveSyllables(player, [edges(part)], []);
  neighbour.focus();
  part.remove();
}

function addAt(player, second) {
  const spans = partsOf(player).map(edges);
  const [left, right] = range(player);
  const from = Math.max(second - NEW_S / 2, left, ...spans.map(([, end]) => end).filter((each) => each <= second));
  const to = Math.min(second + NEW_S / 2, right, ...spans.map(([start]) => start).filter((each) => each >= second));
  if (to - from < SHORTEST_S) return;
  const part = insert(player, from, to);
  part.focus();
  saveSyllables(player, [], [edges(part)]);
}

function drag({ target, pointerId }, move, done) {
  target.setPointerCapture(pointerId);
  target.dataset.unsaved = "yes";
  target.onpointermove = (each) => move(each.clientX);
  target.onlostpointercapture = () => {
    target.onpointermove = null;
    delete target.dataset.unsaved;
    done?.();
  };
}

function dragEdge(event, player) {
  const part = chosen;
  const before = edges(part);
  const isEnd = Boolean(event.target.previousElementSibling);
  const offset = before[Number(isEnd)] - secondAt(player, event.clientX);
  const done = () => {
    part.focus({ preventScroll: true });
    if (String(edges(part)) !== String(before)) saveMove(part, before);
  };
  drag(event, (x) => moveEdge(part, isEnd, secondAt(player, x) + offset), done);
}

function dragSpan(event, player) {
  const first = secondAt(player, event.clientX);
  const { start, end } = player.querySelector(".exclude").elements;
  drag(event, (x) => {
    if (Math.abs(x - event.clientX) < DRAG_FROM_PX) return;
    const [from, to] = [first, secondAt(player, x)].sort((a, b) => a - b);
    const shade = player.querySelector(".choosing") ?? event.target.appendChild(make("span", "choosing"));
    cover(shade, player, from, to);
    start.value = from.toFixed(2);
    end.value = to.toFixed(2);
  });
}

document.addEventListener("pointerdown", (event) => {
  const player = event.target.closest(".take");
  if (player && event.target.matches(".handle")) dragEdge(event, player);
  else if (player && event.target.matches(".plot")) dragSpan(event, player);
});

document.addEventListener("focusin", ({ target }) => syllableOf(target) && choose(target));

document.addEventListener("click", ({ target, detail }) => {
  if (syllableOf(target)) target.focus(); // Safari focuses no button by itself
  const action = { split, remove }[target.dataset.syllable];
  if (action && detail < 2 && target.closest(".player").contains(chosen)) action(chosen);
});

document.addEventListener("dblclick", ({ target, clientX }) => {
  const player = target.closest(".take[data-trial]");
  if (player && target.matches(".tier")) addAt(player, secondAt(player, clientX));
});

document.addEventListener("keydown", (event) => {
  const part = syllableOf(event.target);
  if (!part || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { ArrowLeft: -STEP_S, ArrowRight: STEP_S }[event.key];
  if (step) {
    const before = edges(part);
    moveEdge(part, event.shiftKey, before[Number(event.shiftKey)] + step);
    saveMove(part, before);
  } else if (event.key === "+") split(part);
  else if (["Delete", "Backspace"].includes(event.key)) remove(part);
  else return;
  event.preventDefault();
});

document.addEventListener("submit", ({ target: form }) => {
  if (!form.matches(".exclude")) return;
  const span = [form.elements.start.valueAsNumber, form.elements.end.valueAsNumber];
  if (span[0] < span[1]) form.reset(); // so that the next can be typed at once
  save(form.closest(".player"), { kind: "leave-out", span });
});
