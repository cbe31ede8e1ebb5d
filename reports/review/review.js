"use strict";
// The server decides and draws everything. This script sends forms, swaps in the answer, and binds keys.
const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const [composer, toast] = [byId("composer"), byId("toast")];
const view = { tab: `tab-${one("[role=tablist]").dataset.first}`, line: null, composingAt: null };

// Tabs and the line cursor

function draw() {
  const tabs = all("[role=tab]");
  const shown = tabs.find((tab) => tab.getAttribute("aria-controls") === view.tab) ?? tabs[0];
  view.tab = shown.getAttribute("aria-controls");
  for (const tab of tabs) tab.setAttribute("aria-selected", tab === shown);
  for (const panel of all("[role=tabpanel]")) panel.hidden = panel.id !== view.tab;
  one(".cursor")?.classList.remove("cursor");
  byId(view.line)?.classList.add("cursor");
}

function showTab(id) {
  view.tab = id;
  draw();
  byId(view.tab).focus({ preventScroll: true });
}

function stepTab(by) {
  const ids = all("[role=tab]").map((tab) => tab.getAttribute("aria-controls"));
  showTab(ids.at((ids.indexOf(view.tab) + by) % ids.length));
}

function showLine(line, block = "nearest") {
  view.line = line.id;
  line.closest("details").open = true;
  showTab("tab-source");
  line.scrollIntoView({ block });
}

function stepLine(by) {
  const lines = all("#tab-source details[open] .line");
  if (!lines.length) return;
  const { top, bottom } = byId("tab-source").getBoundingClientRect();
  const inSight = (line) => line.getBoundingClientRect().bottom > top && line.getBoundingClientRect().top < bottom;
  const at = lines.indexOf(byId(view.line));
  // After scrolling away, the cursor starts again from what is on the screen.
  const to = at >= 0 && (top === bottom || inSight(lines[at])) ? at + by : lines.findIndex(inSight);
  showLine(lines[Math.max(0, Math.min(lines.length - 1, to))]);
}

const cursorLine = () => (view.tab === "tab-source" ? byId(view.line) : null);
const placeOf = (line) => ({ file: line?.closest("details").dataset.file ?? "", line: line?.id.split("-L")[1] ?? "" });

// Saving

let saving = Promise.resolve(true);
let unanswered = 0;
let fading;

function tell(text, stay = false) {
  toast.textContent = text;
  clearTimeout(fading);
  if (!stay) fading = setTimeout(() => (toast.textContent = ""), 1800);
}

const fields = () => all("#review form[id] :is(input:not([type=hidden], [type=radio]), textarea)");
const keyOf = (field) => `${field.form?.id} ${field.name || field.id}`;
const isUnsaved = (field) => field.value !== (field.sent ?? field.defaultValue);

// Requests go one at a time and in order, so that keys can be typed ahead of the answers.
function send(values, form = null) {
  const body = new URLSearchParams(values);
  body.set("version", byId("review").dataset.version);
  for (const field of form?.elements ?? []) field.sent = field.value;
  unanswered += 1;
  saving = saving.then(async (allSaved) => {
    all(".refusal").forEach((refusal) => refusal.remove());
    if (form && "regrades" in form.dataset) tell(toast.dataset.grading, true);
    const answer = await fetch(location.pathname, { method: "POST", body }).catch(() => null);
    const text = (await answer?.text().catch(() => null)) ?? null;
    const saved = Boolean(answer?.ok && text);
    if (saved) swapIn(text);
    else refuse(text ?? toast.dataset.offline, form, body);
    return --unanswered ? allSaved && saved : ((saving = Promise.resolve(true)), allSaved && saved);
  });
}

function refuse(why, form, body) {
  if (form === composer) compose(byId(view.composingAt), Object.fromEntries(body));
  const shown = form?.isConnected ? form : byId(form?.id);
  if (!shown) return tell(why, true);
  tell("");
  for (const field of shown.elements) {
    delete field.sent;
    if (body.has(field.name) && field.matches("input:not([type=hidden], [type=radio])")) field.value = body.get(field.name);
  }
  shown.append(Object.assign(document.createElement("p"), { className: "refusal", role: "alert", textContent: why }));
  one(".refusal").scrollIntoView({ block: "nearest" });
}

// What was typed elsewhere, the focus and the scroll positions all outlive the swap.
function swapIn(html) {
  const typed = new Map(fields().filter(isUnsaved).map((field) => [keyOf(field), field.value]));
  const scrolled = all(".scroll").map((each) => [each.id, each.scrollTop]);
  const folded = all("details[id]:not([open])").map((each) => each.id);
  const [focused, search] = [document.activeElement, byId("find").value];
  const [focusKey, selection] = [keyOf(focused), [focused.selectionStart, focused.selectionEnd]];
  byId("review").replaceWith(new DOMParser().parseFromString(html, "text/html").getElementById("review"));
  for (const id of folded) byId(id)?.removeAttribute("open");
  for (const field of fields()) field.value = typed.get(keyOf(field)) ?? field.value;
  byId("find").value = search;
  filterClass();
  draw();
  placeComposer();
  for (const [id, top] of scrolled) byId(id).scrollTop = top;
  const again = [...fields(), byId("find")].find((field) => keyOf(field) === focusKey);
  (again ?? byId(view.tab)).focus({ preventScroll: true });
  again?.setSelectionRange(...selection);
  tell(toast.dataset.saved);
}

// A mark that was typed and left is saved. One that is refused keeps the TA on the page.
function saveMark(form) {
  if (all("input:not([type=hidden])", form).some(isUnsaved)) form.requestSubmit();
}

async function go(link) {
  all("form.manual").forEach(saveMark);
  if (!(await saving)) return;
  const target = typeof link === "string" ? byId(link) : link;
  if (target) location.href = target.href;
  else tell(toast.dataset.done);
}

addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method === "dialog") return;
  event.preventDefault();
  // Emptying the points withdraws them, and their reason with them.
  if (form.points?.defaultValue && !form.points.value.trim()) form.why.value = "";
  send(new FormData(form, event.submitter), form);
  if (form === composer) closeComposer();
  else if (form.contains(document.activeElement)) byId(view.tab).focus({ preventScroll: true });
});

addEventListener("beforeunload", (event) => {
  const unsaved = fields().some((field) => field.form !== composer && isUnsaved(field));
  if (unanswered || unsaved || (!composer.hidden && composer.text.value.trim())) event.preventDefault();
});

// Comments

function compose(line, values = {}) {
  const start = { subject: "", seen: "", text: composer.hidden ? "" : composer.text.value, ...placeOf(line), ...values };
  for (const name of ["subject", "seen", "text", "file", "line"]) composer[name].value = start[name];
  [view.composingAt, composer.hidden] = [line?.id, false];
  if (line) showLine(line);
  placeComposer();
  suggest();
  composer.text.focus();
  composer.scrollIntoView({ block: "nearest" });
}

function placeComposer() {
  if (!composer.hidden) (byId(view.composingAt) ?? one("#comments h2")).after(composer);
}

function closeComposer() {
  composer.hidden = true;
  byId(view.tab).focus({ preventScroll: true });
}

function suggest() {
  const words = composer.text.value.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = ({ value }) => value !== composer.text.value && words.every((word) => value.toLowerCase().includes(word));
  const rows = all("#reusable button").filter(fits).slice(0, words.length ? 5 : 0).map(({ value }) => {
    const row = document.createElement("li");
    row.append(Object.assign(document.createElement("button"), { type: "button", tabIndex: -1, value, textContent: value }));
    return row;
  });
  one("#suggestions", composer).replaceChildren(...rows);
}

function complete(suggestion) {
  composer.text.value = suggestion.value;
  composer.text.focus();
  suggest();
}

const edit = (form) => compose(byId(form.dataset.line), { subject: form.subject.value, seen: form.seen.value, text: form.dataset.text });
const reuse = (button) => button && send({ text: button.value, ...placeOf(cursorLine()) });
const commentHere = () => all("form.comment").findLast((form) => form.dataset.line === cursorLine()?.id);

// The class list and the patch editor

function filterClass() {
  const wanted = byId("find").value.trim().normalize("NFC").toLowerCase();
  for (const row of all("#class li")) row.hidden = !one("span", row).textContent.toLowerCase().includes(wanted);
}

function showInEditor({ file, line }) {
  const editor = byId("form-patch").elements[`source:${file}`];
  const lines = editor.value.split("\n");
  const end = lines.slice(0, line).join("\n").length;
  editor.focus();
  editor.setSelectionRange(end - (lines[line - 1]?.length ?? 0), end);
  editor.scrollTop = (line - 5) * parseFloat(getComputedStyle(editor).lineHeight);
}

// Mouse and keys

const CLICKS = {
  "[role=tab]": (tab) => showTab(tab.getAttribute("aria-controls")),
  "a[href^='#tab-']": (link) => showTab(link.hash.slice(1)),
  ".line > a": (number) => compose(number.parentElement),
  "a.place": (link) => showLine(byId(link.hash.slice(1)), "center"),
  "button.place": (button) => showInEditor(button.dataset),
  "#class a, .moves a": (link) => go(link.id || link),
  "#reusable button": reuse,
  "#suggestions button": complete,
  "#add-comment": () => compose(null),
  ".comment .edit": (button) => edit(button.form),
  "#keys": () => byId("help").showModal(),
  ".line": (line) => ((view.line = line.id), draw()),
};

addEventListener("click", (event) => {
  const selector = Object.keys(CLICKS).find((each) => event.target.closest(each));
  if (!selector || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  CLICKS[selector](event.target.closest(selector));
});

addEventListener("input", ({ target }) => {
  if (target.id === "find") filterClass();
  if (target === composer.text) suggest();
});

const markFields = () => all("#marks [name=points]");

function focusMark() {
  const field = markFields().find((each) => !each.value) ?? markFields()[0];
  field?.focus();
  field?.select();
}

// By the key's position, so that they work with a Korean or Russian layout switched on.
const KEYS = {
  KeyJ: (shift) => stepLine(shift ? 10 : 1),
  KeyK: (shift) => stepLine(shift ? -10 : -1),
  KeyT: (shift) => stepTab(shift ? -1 : 1),
  KeyC: (shift) => compose(shift ? null : cursorLine()),
  KeyE: () => commentHere() && edit(commentHere()),
  KeyX: () => commentHere()?.requestSubmit(one("[name=withdraw]", commentHere())),
  KeyM: focusMark,
  KeyN: () => go("next-to-do"),
  BracketLeft: () => go("previous"),
  BracketRight: () => go("following"),
  Slash: (shift) => (shift ? byId("help").showModal() : byId("find").focus()),
  Escape: () => ((view.line = null), draw()),
};
for (let digit = 1; digit <= 9; digit++) KEYS[`Digit${digit}`] = () => reuse(all("#reusable button")[digit - 1]);

function actionInField({ target, key, shiftKey }) {
  const composing = target === composer.text;
  if (key === "Escape") return composing ? closeComposer : () => byId(view.tab).focus({ preventScroll: true });
  if (key === "Tab" && composing && !shiftKey && one("#suggestions button")) return () => complete(one("#suggestions button"));
  if (key !== "Enter") return null;
  if (composing) return shiftKey ? null : () => composer.requestSubmit();
  if (target.id === "find") return () => one("#class li:not([hidden]) a")?.click();
  if (!target.form?.matches(".manual")) return null;
  return () => {
    const following = all("form.manual [name=points]").find((field) => field.form !== target.form && !field.value);
    saveMark(target.form);
    (following ?? byId(view.tab)).focus({ preventScroll: true });
    if (shiftKey) go("next-to-do");
  };
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || byId("help").open) return;
  // A Latin layout's letters go by what they print, wherever they lie.
  const code = /^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : event.code;
  const action = event.target.matches("input, textarea") ? actionInField(event) : KEYS[code];
  if (!action) return;
  event.preventDefault();
  action(event.shiftKey);
});

showTab(view.tab);
one("#class [aria-current]").scrollIntoView({ block: "center" });
scrollTo(0, 0);
