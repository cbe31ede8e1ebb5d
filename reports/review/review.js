"use strict";
// The server decides and draws everything. This script sends forms, swaps in the answer, and binds keys.
const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const [composer, toast] = [byId("composer"), byId("toast")];
const view = { tab: `tab-${one("[role=tablist]").dataset.first}`, line: null, composingAt: null, editing: null };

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

function placeOf(line) {
  const { file = "", digest = "" } = line?.closest("details").dataset ?? {};
  return { file, digest, line: line?.id.split("-L")[1] ?? "" };
}

// Saving

let saving = Promise.resolve(true);
let unanswered = 0;
let fading;

function tell(text, stay = false) {
  toast.textContent = text;
  clearTimeout(fading);
  if (!stay) fading = setTimeout(() => (toast.textContent = ""), 1800);
}

const forms = () => all("#review form[id]").filter((form) => form !== composer);
const fieldsOf = (form) => all("input:not([type=hidden]), textarea", form);
const valueOf = (field) => (field.type === "radio" ? field.checked : field.value);
const savedValueOf = (field) => field.sent ?? (field.type === "radio" ? field.defaultChecked : field.defaultValue);
const isUnsaved = (form) => fieldsOf(form).some((field) => valueOf(field) !== savedValueOf(field));

// The ids of the marks made in this tab. Their author has seen them, even before the answer is drawn.
const ownMarks = [];

// Moving a field would cut a Korean syllable in two, so the page waits for it.
let syllable = Promise.resolve();
addEventListener("compositionstart", () => {
  syllable = new Promise((done) => addEventListener("compositionend", () => setTimeout(done), { once: true }));
});

async function syllableEnded() {
  for (let awaited; awaited !== syllable; ) await (awaited = syllable);
}

// Requests go one at a time and in order, so that keys can be typed ahead of the answers.
function send(values, form = null) {
  const body = new URLSearchParams(values);
  body.set("version", byId("review").dataset.version);
  for (const field of form ? fieldsOf(form) : []) field.sent = valueOf(field);
  unanswered += 1;
  saving = saving.then(async (allSaved) => {
    all(".refusal").forEach((refusal) => refusal.remove());
    if (form && "regrades" in form.dataset) tell(toast.dataset.grading, true);
    body.set("seen", [body.get("seen") ?? "", ...ownMarks].join(" "));
    const answer = await fetch(location.pathname, { method: "POST", body }).catch(() => null);
    const text = (await answer?.text().catch(() => null)) ?? null;
    const outcome = text && answer.headers.get("X-Saved");
    ownMarks.push(answer?.headers.get("X-Mark") ?? "");
    await syllableEnded();
    if (outcome) swapIn(text, outcome);
    else refuse(text ?? toast.dataset.offline, form, body);
    const saved = allSaved && outcome === "saved";
    if (!--unanswered) saving = Promise.resolve(true);
    return saved;
  });
}

function refuse(why, form, body) {
  if (form === composer) compose(byId(body.get("at")), Object.fromEntries(body));
  const shown = form?.isConnected ? form : byId(form?.id);
  if (!shown) return tell(why, true);
  tell("");
  // An earlier answer may have swapped the form out, along with what was typed and seen in it.
  if (shown !== form) shown.replaceWith(form);
  for (const field of fieldsOf(form)) delete field.sent;
  form.append(Object.assign(document.createElement("p"), { className: "refusal", role: "alert", textContent: why }));
  one(".refusal").scrollIntoView({ block: "nearest" });
}

// A form in use stays as it is, so it goes on naming only the marks that were seen when typing began.
function swapIn(html, outcome) {
  const focused = document.activeElement;
  const inUse = forms().filter((form) => isUnsaved(form) || form.contains(focused));
  const scrolled = all(".scroll, .editor textarea").map((each) => [each, each.scrollTop]);
  const folded = all("details[id]:not([open])").map((each) => each.id);
  const search = byId("find");
  byId("review").replaceWith(new DOMParser().parseFromString(html, "text/html").getElementById("review"));
  for (const id of folded) byId(id)?.removeAttribute("open");
  for (const kept of [...inUse, search]) byId(kept.id)?.replaceWith(kept);
  filterClass();
  draw();
  placeComposer();
  for (const [each, top] of scrolled) (byId(each.id) ?? each).scrollTop = top;
  (focused.isConnected && focused.matches("input, textarea") ? focused : byId(view.tab)).focus({ preventScroll: true });
  tell(toast.dataset[outcome], outcome !== "saved");
  if (outcome === "conflict") one("[name=keep]")?.scrollIntoView({ block: "nearest" });
}

// A mark that was typed and left is saved. One that is refused or conflicts keeps the TA on the page.
function saveMark(form) {
  if (isUnsaved(form)) form.requestSubmit();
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
  if (form.points && savedValueOf(form.points) && !form.points.value.trim()) form.why.value = "";
  const values = new FormData(form, event.submitter);
  if (form === composer) values.set("at", view.composingAt ?? "");
  send(values, form);
  if (form === composer) closeComposer();
  else if (form.contains(document.activeElement)) byId(view.tab).focus({ preventScroll: true });
});

addEventListener("beforeunload", (event) => {
  if (unanswered || forms().some(isUnsaved) || isTyping() || drafts.length) event.preventDefault();
});

// Comments

// Comments that were being typed when another was opened. Each comes back when that one is closed.
const drafts = [];
const isTyping = () => !composer.hidden && composer.text.value.trim() !== "" && composer.text.value !== view.editing;

function compose(line, values = null) {
  const moving = isTyping() && !values && !composer.subject.value; // a new comment goes along to another line
  if (isTyping() && !moving) drafts.push([view.composingAt, Object.fromEntries(new FormData(composer))]);
  const start = { subject: "", seen: "", text: moving ? composer.text.value : "", ...placeOf(line), ...values };
  for (const name of ["subject", "seen", "text", "file", "line", "digest"]) composer[name].value = start[name];
  view.editing = values?.stored;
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
  const [at, values] = drafts.pop() ?? [];
  if (values) compose(byId(at), values);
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

function edit({ dataset: { line, text }, subject, seen }) {
  compose(byId(line), { subject: subject.value, seen: seen.value, text, stored: text });
}

const reuse = (button) => button && send({ text: button.value, ...placeOf(cursorLine()) });
const commentHere = () => all("form.comment").findLast((form) => form.dataset.line === cursorLine()?.id);

// Hints

let searching = false;

// Outside the queue of marks, which would have to wait a minute for it.
async function findHints() {
  const button = byId("find-hints");
  if (one("[aria-controls=tab-hints]")) showTab("tab-hints");
  if (!button || searching) return;
  const text = (address, options) => fetch(address, options).then(async (answer) => [answer.ok, await answer.text()]).catch(() => [false, toast.dataset.offline]);
  const showProgress = async () => {
    const [ok, progress] = await text("hints");
    if (searching) tell(`${button.dataset.searching} ${ok ? progress : ""}`, true);
  };
  searching = true;
  showProgress();
  const timer = setInterval(showProgress, 500);
  const [ok, why] = await text("hints", { method: "POST" });
  searching = false;
  clearInterval(timer);
  // Drawn only after the marks that were sent meanwhile, so as not to show an older state of them.
  saving = saving.then(async (allSaved) => {
    const [drawn, page] = await text(location.pathname);
    await syllableEnded();
    if (drawn) swapIn(page, "searched");
    tell(ok ? toast.dataset.searched : why, !ok);
    return allSaved;
  });
}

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
  "#find-hints": findHints,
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
  KeyH: findHints,
  KeyP: () => byId("form-ready")?.requestSubmit(),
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

// The key that ends a syllable is the input method's. Safari gives it only the code 229, and Chrome on a
// Mac sends it a second time, as an ordinary key.
let inputMethodKey = null;
addEventListener("keyup", () => (inputMethodKey = null));

function isForInputMethod({ isComposing, keyCode, code }) {
  const repeated = code === inputMethodKey;
  inputMethodKey = isComposing || keyCode === 229 ? code : null;
  return repeated || inputMethodKey !== null;
}

addEventListener("keydown", (event) => {
  if (isForInputMethod(event) || event.ctrlKey || event.metaKey || event.altKey || byId("help").open) return;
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
