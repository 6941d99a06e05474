"use strict";
const table = document.querySelector("#students table");
const headers = [...table.tHead.rows[0].cells];
const body = table.tBodies[0];
const search = document.getElementById("search");
const collator = new Intl.Collator(undefined, { numeric: true });

// Without case and accents, so that "muller" finds "Müller".
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const rows = [...body.rows].map((element) => ({
  element,
  words: plain(`${element.cells[0].textContent} ${element.cells[2].textContent}`),
}));

function show() {
  const words = plain(search.value).split(/\s+/);
  const found = rows.filter((row) => words.every((word) => row.words.includes(word)));
  body.replaceChildren();
  for (const row of found) body.append(row.element);
  document.getElementById("found").value = search.value ? `${found.length} of ${rows.length}` : "";
}

function sortBy(header) {
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of headers) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const numeric = header.classList.contains("number");
  for (const row of rows) {
    const text = row.element.cells[header.cellIndex].textContent;
    row.key = numeric ? parseFloat(text.replace("−", "-")) : text;
  }
  // Students without a score come last in both directions.
  const byNumber = (a, b) => isNaN(a.key) - isNaN(b.key) || sign * (a.key - b.key) || 0;
  rows.sort(numeric ? byNumber : (a, b) => sign * collator.compare(a.key, b.key));
  show();
}

for (const header of headers) {
  header.querySelector("button")?.addEventListener("click", () => sortBy(header));
}
search.addEventListener("input", show);
