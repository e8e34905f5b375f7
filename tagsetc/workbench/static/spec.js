// The editor of the spec. Colours, mistakes, completions and explanations all come from the server.
import { announce, post } from "./page.js";

// Looking for warnings takes as long as all the rest, so it waits for a longer pause.
const PAUSE = 80, LONG_PAUSE = 700;
const holder = document.getElementById("editor"), effect = document.getElementById("effect");
const saveButton = document.getElementById("save"), discardButton = document.getElementById("discard");
const state = document.getElementById("state");
const STALE = "The spec has changed on the disk, so this edit cannot be saved. Copy what you want to keep, and discard the edit.";
// An edit that was not saved outlasts the page, with the version that it started from.
const key = `edit of ${holder.dataset.project}`, unsaved = JSON.parse(localStorage.getItem(key));
let saved = holder.dataset.text, { base } = unsaved && unsaved.text !== saved ? unsaved : holder.dataset;

require.config({ paths: { vs: `${location.origin}/editor/vs` } });
require(["vs/editor/editor.main"], () => {
  monaco.languages.register({ id: "tagset" });
  const editor = monaco.editor.create(holder, {
    value: unsaved?.text ?? saved, language: "tagset", automaticLayout: true, fontSize: 14,
    theme: matchMedia("(prefers-color-scheme: dark)").matches ? "vs-dark" : "vs", minimap: { enabled: false },
    wordWrap: "on", wordBasedSuggestions: "off", acceptSuggestionOnEnter: "off", scrollBeyondLastLine: false,
    unicodeHighlight: { ambiguousCharacters: false }, padding: { top: 12 }, fixedOverflowWidgets: true,
  });
  const model = editor.getModel(), colours = editor.createDecorationsCollection();
  model.setEOL(monaco.editor.EndOfLineSequence.LF);
  const range = (start, end) => monaco.Range.fromPositions(model.getPositionAt(start), model.getPositionAt(end));
  const ask = (what, position) => post(`/spec/${what}`, { text: model.getValue(), offset: model.getOffsetAt(position) });
  const severities = { error: monaco.MarkerSeverity.Error, warning: monaco.MarkerSeverity.Warning, note: monaco.MarkerSeverity.Info };
  let timer, isChecking = false;

  // One check at a time, and none of a text that is out of date.
  async function check(warnings = "") {
    if (isChecking) return;
    const version = model.getVersionId();
    isChecking = true;
    const found = await post("/spec/check", { text: model.getValue(), warnings }).catch(error => { effect.textContent = error.message; });
    isChecking = false;
    if (version !== model.getVersionId()) return check();
    if (!found) return;
    clearTimeout(timer);
    if (!warnings) timer = setTimeout(check, LONG_PAUSE, "yes");
    effect.innerHTML = found.html;
    colours.set(found.colours.map(([start, end, kind]) => ({ range: range(start, end), options: { inlineClassName: `code-${kind}` } })));
    monaco.editor.setModelMarkers(model, "tagsetc", found.marks.map(([start, end, severity, message]) => (
      { ...range(start, Math.max(end, start + 1)), severity: severities[severity], message })));
  }

  function showState() {
    const isSaved = model.getValue() === saved;
    saveButton.disabled = discardButton.disabled = isSaved;
    state.textContent = isSaved ? "Saved" : "Not saved";
    if (isSaved) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify({ base, text: model.getValue() }));
  }

  async function save() {
    const text = model.getValue();
    const hasMistakes = monaco.editor.getModelMarkers({}).some(mark => mark.severity === severities.error);
    if (hasMistakes && !confirm("The spec has mistakes, and the other pages will wait until they are mended. Save it anyway?")) return;
    try {
      const done = await post("/spec/save", { text, base });
      [saved, base] = [text, done.base];
      showState();
      if (done.next) location.assign(done.next);
      else check("yes");
    } catch (error) {
      announce(error.message);
    }
  }

  model.onDidChangeContent(() => {
    showState();
    clearTimeout(timer);
    timer = setTimeout(check, PAUSE);
  });
  monaco.languages.registerCompletionItemProvider("tagset", {
    triggerCharacters: ["<", "=", ",", "|", "[", " "],
    async provideCompletionItems(_, position) {
      const word = model.getWordUntilPosition(position);
      const place = new monaco.Range(position.lineNumber, word.startColumn, position.lineNumber, word.endColumn);
      const suggestions = (await ask("complete", position)).map(([label, detail, documentation], rank) => ({
        label, detail, documentation, insertText: label, range: place, sortText: String(rank).padStart(4, "0"),
        kind: monaco.languages.CompletionItemKind.Value,
      }));
      return { suggestions };
    },
  });
  monaco.languages.registerHoverProvider("tagset", {
    provideHover: async (_, position) => ({ contents: [{ value: await ask("hover", position) }] }),
  });
  editor.addCommand(monaco.KeyMod.CtrlCmd | monaco.KeyCode.KeyS, save);
  saveButton.addEventListener("click", save);
  discardButton.addEventListener("click", () => {
    editor.pushUndoStop();
    editor.executeEdits("", [{ range: model.getFullModelRange(), text: saved }]);
  });
  effect.addEventListener("click", ({ target }) => {
    const lineNumber = Number(target.closest("[data-line]")?.dataset.line);
    if (!lineNumber) return;
    editor.revealLineInCenter(lineNumber);
    editor.setPosition({ lineNumber, column: 1 });
    editor.focus();
  });
  setInterval(async () => {
    const known = base, now = await fetch("/spec/version").then(reply => reply.json()).catch(() => known);
    if (now === base || known !== base) return;
    if (model.getValue() === saved) location.reload();
    else announce(STALE);
  }, 2000);
  if (base !== holder.dataset.base) announce(STALE);
  showState();
  check("yes");
  editor.focus();
});
