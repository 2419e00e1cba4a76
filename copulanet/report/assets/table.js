// The table of edges: sorting it, and choosing a row.

function comparison(key) {
  if (key === "source" || key === "target") return (a, b) => alphabetical(data.names[a[key]], data.names[b[key]]);
  if (key === "kind") return (a, b) => alphabetical(a.kind, b.kind);
  return (a, b) => a[key] - b[key];
}

function sortBy(heading, body) {
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : heading.matches(".number");
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const compare = comparison(heading.dataset.key);
  const sorted = [...data.edges].sort(descending ? (a, b) => compare(b, a) : compare);
  body.replaceChildren(...sorted.map((edge) => edge.row));
}

/** The rows are one stop of the Tab key, within which the arrow keys move. */
function walkRows(event, body) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Enter") event.target.click();
  if (!step) return;
  event.preventDefault();
  const rows = [...body.rows].filter((row) => !row.hidden);
  rows[clamp(rows.indexOf(event.target) + step, 0, rows.length - 1)]?.focus();
}

function setUpTable(choose) {
  const body = document.querySelector("#edges tbody");
  if (!body) return;
  [...body.rows].forEach((row, k) => {
    data.edges[k].row = filled(row, { tabindex: -1, click: () => choose(data.edges[k]) }, []);
  });
  filled(body, { tabindex: 0, keydown: (event) => walkRows(event, body) }, []);
  for (const heading of document.querySelectorAll("#edges th")) {
    heading.addEventListener("click", () => sortBy(heading, body));
  }
}
