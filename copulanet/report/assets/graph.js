// The graph's structure, and its shapes in the picture. A node is an index into `data.names`.

const boxes = [...document.querySelectorAll("#graph .node")];
const edgesAt = data.names.map(() => []);
const edgeOfShape = new Map();

for (const edge of data.edges) for (const end of [edge.source, edge.target]) edgesAt[end].push(edge);

const hubs = [...edgesAt.keys()].filter((node) => edgesAt[node].length);
hubs.sort((a, b) => edgesAt[b].length - edgesAt[a].length);

const otherEnd = (edge, node) => (edge.source === node ? edge.target : edge.source);

for (const shape of document.querySelectorAll("#graph .edge")) {
  const [a, b] = [Number(shape.dataset.source), Number(shape.dataset.target)];
  const edge = edgesAt[a].find((each) => otherEnd(each, a) === b);
  edge.shape = shape;
  edgeOfShape.set(shape, edge);
  // A line is too thin to hit, so a wide and invisible one follows it.
  shape.append(svg("path", { class: "reach", d: shape.querySelector("path").getAttribute("d") }));
}

function centreOf(node) {
  const { e: x, f: y } = boxes[node].transform.baseVal[0].matrix;
  return { x, y };
}

/** The members of a node's Markov blanket by role, each with the edge that brings it in. */
function blanketOf(node) {
  const roles = { parents: [], children: [], neighbours: [], spouses: [] };
  const seen = new Set([node]);
  const add = (role, member, edge) => {
    if (!seen.has(member)) roles[role].push({ member, edge });
    seen.add(member);
  };
  for (const edge of edgesAt[node]) {
    const role = edge.kind === "undirected" ? "neighbours" : edge.target === node ? "parents" : "children";
    add(role, otherEnd(edge, node), edge);
  }
  // In a causal graph, even an undirected edge runs from source to target in one DAG of the class.
  for (const { source, target } of data.causal ? edgesAt[node] : []) {
    if (source !== node) continue;
    for (const edge of edgesAt[target]) if (edge.target === target) add("spouses", edge.source, edge);
  }
  return roles;
}

/** Bring some nodes and edges forward, or with none, all of them. */
function highlight(chosen = [], nodes = [], edges = []) {
  for (const shape of document.querySelectorAll("#graph .lit")) shape.classList.remove("lit", "chosen");
  for (const node of chosen) boxes[node].classList.add("lit", "chosen");
  for (const node of nodes) boxes[node].classList.add("lit");
  for (const edge of edges) edge.shape.classList.add("lit");
  byId("graph").classList.toggle("dimmed", chosen.length + nodes.length > 0);
}
