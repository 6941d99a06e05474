"use strict";
const table = document.querySelector("#students table");
const headers = [...table.tHead.rows[0].cells];
const batches = [...table.tBodies];
const batchSize = batches[0]?.rows.length;
const search = document.getElementById("search");
const dialog = document.querySelector("dialog");
const collator = new Intl.Collator(undefined, { numeric: true });

// Without case and accents, so that "muller" finds "Müller".
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const rows = [...table.querySelectorAll("tbody tr")].map((element) => ({
  element,
  words: plain([...element.querySelectorAll(".who, .status")].map((cell) => cell.textContent).join(" ")),
}));

function show() {
  const words = plain(search.value).split(/\s+/);
  const found = rows.filter((row) => words.every((word) => row.words.includes(word)));
  const elements = found.map((row) => row.element);
  for (const batch of batches) batch.replaceChildren();
  for (const batch of batches) batch.append(...elements.splice(0, batchSize));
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

const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);

// The folder comes from this page's address, so that the command stays right when it is moved.
function showCommand(student) {
  const path = new URL(".", location).pathname.replace(/^\/(?=\w:)|\/$/g, "");
  const out = location.protocol === "file:" ? ["--out", decodeURIComponent(path)] : [];
  const endOfOptions = student.startsWith("-") ? ["--"] : [];
  return ["grade", "show", ...out, ...endOfOptions, student].map(quoted).join(" ");
}

table.addEventListener("click", ({ target }) => {
  if (!target.matches(".work button")) return;
  dialog.querySelector("pre").textContent = showCommand(target.closest("tr").cells[0].textContent);
  dialog.showModal();
});
dialog.querySelector("button").addEventListener("click", () => dialog.close());
for (const header of headers) {
  header.querySelector("button")?.addEventListener("click", () => sortBy(header));
}
search.addEventListener("input", show);
