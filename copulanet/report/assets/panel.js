// What is said of the selection. `select` has a method for a node, an edge, and nothing.

const ROLES = {
  parents: "Parents",
  children: "Children",
  neighbours: data.causal ? "Neighbours, direction undecided" : "Linked to",
  spouses: "Other parents of its children",
};
const SCALES = { Values: valueAxis, Ranks: rankAxis };
let chosenScale = null; // Until the reader chooses, it follows each pair.

const aside = (...text) => html("p", { class: "aside" }, text);
const kicker = (text) => html("p", { class: "kicker" }, text);
const link = (node, select) => html("button", { class: "link", click: () => select.node(node) }, named(node));

function pairFigure({ source, target }) {
  if (!data.columns[source]) return aside("This report was made without the table's rows.");
  const rows = filledRows(source, target);
  if (!rows.length) return aside("No row in this report has both values.");
  const plot = html("div", {});
  const buttons = Object.keys(SCALES).map((name) => html("button", { click: () => show((chosenScale = name)) }, name));
  function show(name) {
    for (const button of buttons) button.setAttribute("aria-pressed", button.textContent === name);
    plot.replaceChildren(scatterPlot(source, target, rows, SCALES[name]));
  }
  show(chosenScale ?? (isSkewed(source, rows) || isSkewed(target, rows) ? "Ranks" : "Values"));
  const caption = html("span", { class: "aside" }, `${count(rows.length)} of ${count(data.rows)} rows`);
  return html("figure", {}, plot, html("figcaption", {}, html("div", { class: "buttons" }, buttons), caption));
}

function edgePanel(edge, select, title = `${edge.kind} edge`) {
  const facts = [
    data.causal ? ["Strength", `${edge.strength.toFixed(3)} nats`] : ["Weight", edge.strength.toFixed(3)],
    ["Confidence", edge.confidence?.toFixed(2)],
    ["Direction", edge.direction_confidence?.toFixed(2)],
  ];
  const arrow = edge.kind === "directed" ? " → " : " — ";
  return [
    kicker(title),
    html("h2", {}, link(edge.source, select), arrow, link(edge.target, select)),
    html("dl", { class: "counts" },
      facts.map(([name, value]) => value && html("div", {}, html("dt", {}, name), html("dd", {}, value))),
    ),
    pairFigure(edge),
    data.causal && edge.kind === "undirected" && aside("The data cannot decide which way this edge runs."),
  ];
}

function memberRow({ member, edge }, role, select) {
  const end = otherEnd(edge, member);
  const title = `Show the edge between ${data.names[member]} and ${data.names[end]}`;
  return html("li", {},
    link(member, select),
    role === "spouses" && html("span", { class: "aside" }, "of ", named(end)),
    html("button", { class: "figure", title, click: () => select.edge(edge) }, edge.strength.toFixed(3)),
  );
}

function blanketSummary(size) {
  const among = data.complete ? "" : " Weaker edges, which this report leaves out, may add to it.";
  if (!size) return `No edge reaches this variable.${among}`;
  if (!data.causal) return `These neighbours are its blanket as far as the method removes indirect links.${among}`;
  return `If the graph is right, then once these are known, no other variable says more about it.${among}`;
}

function nodePanel(node, roles, select) {
  const size = Object.values(roles).flat().length;
  const rows = filledRows(node);
  return [
    kicker("Variable"),
    html("h2", {}, named(node)),
    rows.length > 0 && histogram(node, rows),
    html("h3", {}, `Markov blanket (${count(size)})`),
    aside(blanketSummary(size)),
    Object.entries(roles).map(([role, members]) => members.length > 0 && [
      html("h4", {}, ROLES[role]),
      html("ul", { class: `members ${role}` }, members.map((each) => memberRow(each, role, select))),
    ]),
  ];
}

function undrawnPanel(name) {
  return [kicker("Variable"), html("h2", {}, html("bdi", {}, name)), aside(blanketSummary(0))];
}

function overviewPanel(select) {
  if (!data.edges.length) return [kicker("No edges"), aside("The method found no dependence to draw.")];
  return [
    edgePanel(data.edges[0], select, "Strongest edge"),
    html("h4", {}, "Most connected"),
    html("p", { class: "chips" }, hubs.slice(0, 6).map((node) => link(node, select))),
    aside("Select an edge for its data, or a variable for its Markov blanket."),
  ];
}
