// The selection and the sliders, and what joins the parts of the page.

const panel = byId("panel");
let selected = []; // The arguments of `highlight`.

function present(content, ...lit) {
  const hadFocus = panel.contains(document.activeElement);
  const clear = html("button", { id: "clear", "aria-label": "Clear the selection", click: select.nothing }, "×");
  panel.replaceChildren(html("div", {}, lit.length > 0 && clear, content));
  panel.scrollTop = 0;
  if (hadFocus) panel.focus({ preventScroll: true });
  selected = lit;
  highlight(...lit);
}

/** What is chosen in the picture is in sight already, unless tiny. The rest is brought there. */
const select = {
  node(node, inSight = false) {
    const roles = blanketOf(node);
    const members = Object.values(roles).flat();
    const nodes = members.map(({ member }) => member);
    present(nodePanel(node, roles, select), [node], nodes, members.map(({ edge }) => edge));
    if (!inSight || view.scale < SMALL) view.reveal([node, ...nodes].map(centreOf));
  },
  edge(edge, inSight = false) {
    const ends = [edge.target, edge.source];
    present(edgePanel(edge, select), [], ends, [edge]);
    if (!inSight) view.reveal(ends.map(centreOf));
  },
  nothing() {
    present(overviewPanel(select));
  },
};

const view = new View(byId("graph"), (element) => {
  const [box, shape] = [element.closest(".node"), element.closest(".edge")];
  if (box) select.node(boxes.indexOf(box), true);
  else if (shape) select.edge(edgeOfShape.get(shape), true);
  else return select.nothing();
  panel.querySelector("h2").scrollIntoView({ block: "nearest" }); // On a phone it is below.
});

/** The strength slider steps through the edges, since a few are often far above the rest. */
function filterEdges() {
  const strength = data.edges.at(-1 - byId("strength").value)?.strength ?? 0;
  const confidence = (byId("confidence")?.value ?? 0) / 100;
  let shown = 0;
  for (const edge of data.edges) {
    const hidden = edge.strength < strength || edge.confidence < confidence;
    edge.shape.classList.toggle("filtered", hidden);
    edge.row.hidden = hidden;
    shown += !hidden;
  }
  byId("least-strength").value = strength.toFixed(3);
  byId("strength").setAttribute("aria-valuetext", strength.toFixed(3));
  if (byId("confidence")) byId("least-confidence").value = confidence.toFixed(2);
  byId("shown").textContent = `${count(shown)} of ${count(data.edges.length)} edges`;
}

setUpTable((edge) => {
  select.edge(edge);
  panel.scrollIntoView({ block: "nearest" });
});
setUpSearch(
  (j) => (j < boxes.length ? select.node(j) : present(undrawnPanel(data.undrawn[j - boxes.length]))),
  (found) => (found.length ? highlight([], found.filter((j) => j < boxes.length)) : highlight(...selected)),
);
byId("strength").max = Math.max(data.edges.length - 1, 0);
for (const slider of document.querySelectorAll(".slider input")) slider.addEventListener("input", filterEdges);
byId("zoom-in").addEventListener("click", () => view.zoom(1.5));
byId("zoom-out").addEventListener("click", () => view.zoom(1 / 1.5));
byId("fit").addEventListener("click", () => view.fit());
addEventListener("keydown", (event) => event.key === "Escape" && select.nothing());

filterEdges();
if (data.target === null) select.nothing();
else select.node(data.target, true);
