"use strict";
// Every page reads whole without this script, which only adds conveniences.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

for (const button of all(".command button")) {
  const label = button.textContent;
  button.hidden = false;
  button.addEventListener("click", async () => {
    const command = button.previousElementSibling;
    try {
      await navigator.clipboard.writeText(command.textContent);
    } catch {
      // An LMS may show the page in a frame that is denied the clipboard.
      getSelection().selectAllChildren(command);
      if (!document.execCommand("copy")) return;
    }
    button.textContent = button.dataset.copied;
    setTimeout(() => (button.textContent = label), 1500);
  });
}

function revealTarget() {
  const target = document.querySelector(":target");
  const fold = target?.closest("details");
  if (fold && !fold.open) {
    fold.open = true;
    target.scrollIntoView();
  }
}
addEventListener("hashchange", revealTarget);
addEventListener("load", revealTarget);

addEventListener("beforeprint", () => {
  const folds = all("details:not([open]):not(.screen-only)");
  folds.forEach((fold) => (fold.open = true));
  addEventListener("afterprint", () => folds.forEach((fold) => (fold.open = false)), { once: true });
});

function makeSortable(table, index) {
  const body = table.tBodies[0];
  const headers = all("thead th", table);
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
  function sort([column, sign]) {
    const compare = headers[column].classList.contains("numeric") ? (a, b) => a - b : collator.compare;
    const keyOf = ({ dataset, textContent }) => dataset.key ?? textContent.trim();
    const keyed = [...body.rows].map((row) => [keyOf(row.cells[column]), row]);
    // Blanks go last in either direction.
    keyed.sort(([a], [b]) => (a === "" || b === "" ? (a === "") - (b === "") : sign * compare(a, b)));
    body.replaceChildren();
    body.append(...keyed.map(([, row]) => row));
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  }
  // The sorts lie in the history entry, so Back finds them. A link within the page makes a new entry.
  let sorts = (history.state?.[index] ?? []).filter(([column]) => headers[column]);
  const remember = () => history.replaceState({ ...history.state, [index]: sorts }, "");
  sorts.forEach(sort);
  addEventListener("hashchange", remember);
  headers.forEach((header, column) =>
    header.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      sorts = [...sorts.filter(([other]) => other !== column), [column, sign]];
      sort([column, sign]);
      remember();
    }),
  );
}
all("table.sortable").forEach(makeSortable);

function makeFilter(filter) {
  const [search, choice, shown] = all("input, select, output", filter);
  const plain = (text) => text.normalize("NFC").toLowerCase();
  const textOf = (row) => plain([...row.cells].map((cell) => cell.textContent).join(" "));
  const rows = all("#students tbody tr").map((row) => [row, textOf(row), row.dataset.groups.split(" ")]);
  function apply() {
    const words = plain(search.value).split(/\s+/);
    for (const [row, text, groups] of rows) {
      row.hidden = !(words.every((word) => text.includes(word)) && (!choice.value || groups.includes(choice.value)));
    }
    shown.value = `${rows.filter(([row]) => !row.hidden).length} / ${rows.length}`;
  }
  filter.hidden = false;
  filter.addEventListener("input", apply);
  addEventListener("pageshow", apply); // going back restores the fields without an input event
  for (const link of all("a[data-group]")) {
    link.addEventListener("click", () => {
      [search.value, choice.value] = ["", link.dataset.group];
      apply();
    });
  }
}
all(".filter").forEach(makeFilter);
