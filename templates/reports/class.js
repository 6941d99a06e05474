"use strict";
const scroller = document.querySelector("#students .scroll");
const table = scroller.querySelector("table");
const headers = [...table.tHead.rows[0].cells];
const batches = [...table.tBodies];
const batchSize = batches[0]?.rows.length;
const search = document.getElementById("search");
const collator = new Intl.Collator(undefined, { numeric: true });
// Kept in the browser's history, so that Back and Reload find the table as it was left.
const view = { query: "", column: 0, sign: 1, top: 0, ...history.state };

// Without case, accents and apostrophes, so that "muller" finds "Müller", and "obrien" "O’Brien".
const plain = (text) => text.normalize("NFKD").replace(/[\p{M}'’ʼ`]/gu, "").toLowerCase();
const rows = [...table.querySelectorAll("tbody tr")].map((element) => ({ element }));

function wordsOf({ element }) {
  const texts = [...element.querySelectorAll(".who, .id, .status")].map((cell) => cell.textContent);
  return plain([...texts, element.dataset.spelling ?? ""].join(" "));
}

function show() {
  const words = plain(view.query).split(/\s+/);
  const found = rows.filter((row) => words.every((word) => (row.words ??= wordsOf(row)).includes(word)));
  const elements = found.map((row) => row.element);
  const form = document.getElementById("decide-found");
  if (form) {
    form.hidden = !view.query || !found.length;
    form.elements.students.value = elements.map((element) => `/${element.dataset.page}`).join("");
  }
  for (const batch of batches) batch.replaceChildren();
  for (const batch of batches) batch.append(...elements.splice(0, batchSize));
  document.getElementById("found").value = view.query ? `${found.length} of ${rows.length}` : "";
}

function sort() {
  const { column, sign } = view;
  for (const header of headers) header.removeAttribute("aria-sort");
  headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const numeric = headers[column].classList.contains("number");
  for (const row of rows) {
    const text = row.element.cells[column].textContent;
    row.key = numeric ? parseFloat(text.replace("−", "-")) : text;
  }
  // Students without a score come last in both directions.
  const byNumber = (a, b) => isNaN(a.key) - isNaN(b.key) || sign * (a.key - b.key) || 0;
  rows.sort(numeric ? byNumber : (a, b) => sign * collator.compare(a.key, b.key));
}

function remember(changes) {
  history.replaceState(Object.assign(view, changes), "");
}

headers.forEach((header, column) => {
  header.querySelector("button")?.addEventListener("click", () => {
    remember({ column, sign: column === view.column ? -view.sign : 1 });
    sort();
    show();
  });
});
search.addEventListener("input", () => {
  remember({ query: search.value });
  show();
});
table.addEventListener("click", () => remember({ top: scroller.scrollTop }));
// A link within the page starts a new entry in the history.
addEventListener("hashchange", () => remember({}));
if (history.state && view.column < headers.length) {
  search.value = view.query;
  sort();
  show();
  scroller.scrollTop = view.top;
}

for (const all of document.querySelectorAll(".all input")) {
  all.addEventListener("change", () => {
    for (const box of all.form.querySelectorAll("[name=entry]")) box.checked = all.checked;
  });
}

// On disk, the page's address tells the results folder, also after the folder was moved.
const isFile = location.protocol === "file:";
const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);

function command(name, ...words) {
  const path = new URL(".", location).pathname.replace(/^\/(?=\w:)|\/$/g, "");
  const out = isFile ? ["--out", decodeURIComponent(path)] : [];
  return ["grade", name, ...out, ...words].map(quoted).join(" ");
}

for (const code of document.querySelectorAll("[data-command]")) code.textContent = command(code.dataset.command);
for (const note of document.querySelectorAll(".where")) note.hidden = isFile;
document.addEventListener("click", ({ target }) => {
  if (!target.matches("button.work")) return;
  const { student } = target.dataset;
  document.getElementById("show").textContent = command("show", ...(student.startsWith("-") ? ["--"] : []), student);
  document.querySelector("dialog").showModal();
});
