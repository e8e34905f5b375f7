// What all pages do: send a form when a choice changes, take in files, and notice when the server has stopped.
const banner = document.getElementById("banner");

export function announce(text) {
  banner.textContent = text;
  banner.hidden = !text;
}

export async function post(address, fields) {
  const reply = await fetch(address, {
    method: "POST", body: new URLSearchParams(fields), headers: { "X-Requested-With": "fetch" },
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

const STOPPED = "The workbench has stopped. All that you confirmed is safe. To go on, run “tagsetc open” again.";
const { waits, results } = document.body.dataset;

async function pulse() {
  try {
    const reply = await fetch("/pulse");
    if (!reply.ok) throw new Error();
    if (banner.textContent === STOPPED) announce("");
    if (waits && await reply.text() !== results) return location.reload();
  } catch {
    announce(STOPPED);
  }
  setTimeout(pulse, waits ? 300 : 2000);
}
setTimeout(pulse, 300);

document.addEventListener("change", async ({ target }) => {
  if (target.type === "file") {
    for (const file of target.files) {
      const reply = await fetch(`/upload?name=${encodeURIComponent(file.name)}`, {
        method: "PUT", body: file, headers: { "X-Requested-With": "fetch" },
      });
      if (!reply.ok) return announce(await reply.text());
    }
    location.reload();
  } else if (target.dataset.ticks) {
    for (const box of target.form.elements) if (box.name === target.dataset.ticks) box.checked = target.checked;
  } else if (target.form?.dataset.sendsOnChange !== undefined && target.name !== "spec") {
    target.form.submit();
  }
});

// A form that is refused keeps what was typed and chosen in it.
document.addEventListener("submit", async event => {
  const form = event.target;
  if (form.dataset.stays === undefined) return;
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form, event.submitter));
  const reply = await fetch(form.action, { method: "POST", body, redirect: "manual", headers: { "X-Requested-With": "fetch" } });
  if (reply.type === "opaqueredirect") location.reload();
  else announce(await reply.text());
});

document.addEventListener("click", ({ target }) => {
  if (target.dataset.fills) target.form.elements[target.dataset.fills].value = target.value;
});

// In a field, these keys are about its text.
document.addEventListener("keydown", event => {
  if (!(event.ctrlKey || event.metaKey) || event.target.matches("input:not([type=checkbox]), textarea")) return;
  const action = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key.toLowerCase()];
  document.querySelector(`header [action="/${action}"] button`)?.click();
});

// A page that is shown anew stays where it was.
const place = `scroll ${location.pathname}${location.search}`;
scrollTo(0, Number(sessionStorage.getItem(place)));
addEventListener("pagehide", () => sessionStorage.setItem(place, scrollY));
