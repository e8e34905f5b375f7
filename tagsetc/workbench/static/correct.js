// Sends each key to the server, and shows what comes back.
import { announce } from "./page.js";

const NAMED = ["Enter", "Escape", "Backspace", "Tab", "Home", "End", "PageUp", "PageDown", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];
const TAKEN_OVER = 4000, NO_PROJECT = 4001;
const desk = document.getElementById("desk"), field = document.getElementById("keys");
const socket = new WebSocket(`ws://${location.host}/keys`);
const unanswered = [];
let shown = "";

function send(key) {
  if (socket.readyState > WebSocket.OPEN) return;
  unanswered.push(key);
  desk.dataset.waiting = unanswered.length;
  if (socket.readyState === WebSocket.OPEN) socket.send(key);
}

// A long sentence scrolls, and nobody should confirm it without knowing that.
function showUnseen() {
  const line = desk.querySelector(".sentence"), note = document.getElementById("unseen");
  if (!line) return;
  const { bottom } = line.getBoundingClientRect();
  const nUnseen = [...line.children].filter(token => token.getBoundingClientRect().bottom > bottom + 8).length;
  note.textContent = `This sentence goes on below, with ${nUnseen} more. End goes there.`;
  note.hidden = !nUnseen;
}
desk.addEventListener("scroll", showUnseen, true);

socket.onopen = () => unanswered.forEach(key => socket.send(key));
socket.onmessage = ({ data }) => {
  unanswered.shift();
  if (data !== shown) {
    desk.innerHTML = shown = data;
    desk.querySelector(".token.current")?.scrollIntoView({ block: "nearest" });
    showUnseen();
  }
  desk.dataset.waiting = unanswered.length;
};
socket.onclose = ({ code }) => {
  if (code === NO_PROJECT) return location.assign("/");
  desk.classList.add("asleep");
  const lost = unanswered.some(Boolean) ? " Your last keys did not arrive." : "";
  announce(code === TAKEN_OVER
    ? `You are correcting in another tab, which has all that you did here. Load this page again to go on here.${lost}`
    : `The workbench does not answer. All that is shown here is safe. Load this page again once it runs.${lost}`);
};
setInterval(() => unanswered.length || send(""), 1000);

// In a script that runs from right to left, the arrows go where they point.
function mirrored(key) {
  const line = desk.querySelector(".sentence");
  const isMirrored = line && getComputedStyle(line).direction === "rtl";
  return isMirrored && { ArrowLeft: "ArrowRight", ArrowRight: "ArrowLeft" }[key] || key;
}

field.addEventListener("keydown", event => {
  const isCommand = event.ctrlKey || event.metaKey;
  if (event.isComposing || event.altKey) return;
  if (isCommand && event.key.toLowerCase() === "z") send(event.shiftKey ? "Redo" : "Undo");
  else if (isCommand && event.key.toLowerCase() === "y") send("Redo");
  else if (event.key === "Escape" && !desk.querySelector(".prompt") && !unanswered.length) field.blur();
  else if (isCommand || !NAMED.includes(event.key)) return;
  else send(event.shiftKey && event.key === "Tab" ? "Shift+Tab" : mirrored(event.key));
  event.preventDefault();
});

// Characters come through a field, so that accents and input methods work.
function sendCharacters() {
  for (const character of field.value) send(character);
  field.value = "";
}
field.addEventListener("input", event => event.isComposing || sendCharacters());
field.addEventListener("compositionend", sendCharacters);

desk.addEventListener("mousedown", event => {
  if (event.target.closest("a")) return;
  const key = event.target.closest("[data-key]")?.dataset.key;
  if (key) send(key);
  event.preventDefault();
  field.focus({ preventScroll: true });
});
send("");
document.addEventListener("keydown", ({ target, key }) => {
  if (target === document.body && key !== "Tab") field.focus({ preventScroll: true });
}, true);
field.focus({ preventScroll: true });
