// Plots of the sampled rows. An axis places each value between 0 and 1.

const PLOT = { width: 320, right: 18, top: 8, letter: 6, longestTick: 14 };
const FEW_VALUES = 15; // Up to these, points are spread within each value's band.

const shortened = (text, most) =>
  [...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text;

/** Park and Miller's generator, so that a plot looks the same each time. */
function randomNumbers(seed) {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

function tickText(x) {
  const rounded = Number(x.toPrecision(12));
  const plain = String(rounded);
  const scientific = rounded.toExponential().replace("+", "");
  return plain.length > 6 && scientific.length < plain.length ? scientific : plain;
}

function roundTicks(low, high) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = unit * [1, 2, 5, 10, 20].find((k) => (high - low) / (unit * k) <= 5);
  const first = Math.ceil(low / step);
  return [0, 1, 2, 3, 4, 5].map((k) => (first + k) * step).filter((x) => x <= high);
}

function valueAxis(values, labels, random) {
  const distinct = [...new Set(values)].sort((a, b) => a - b);
  const bands = distinct.length;
  if (labels || bands <= FEW_VALUES) {
    const index = new Map(distinct.map((x, k) => [x, k]));
    const ticks = distinct.map((x, k) => [(k + 0.5) / bands, labels?.[x] ?? tickText(x)]);
    const places = values.map((x) => (index.get(x) + 0.2 + 0.6 * random()) / bands);
    return { places, ticks, bands };
  }
  const [low, high] = [distinct[0], distinct.at(-1)];
  const place = (x) => 0.03 + (0.94 * (x - low)) / (high - low);
  return { places: values.map(place), ticks: roundTicks(low, high).map((x) => [place(x), tickText(x)]) };
}

/** Ties are spread at random, as the learners spread them. Categories keep their bands. */
function rankAxis(values, labels, random) {
  if (labels) return valueAxis(values, labels, random);
  const order = values.map((x, row) => [x, random(), row]).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const places = [];
  order.forEach(([, , row], rank) => (places[row] = (rank + 0.5) / values.length));
  return { places, ticks: [0, 0.25, 0.5, 0.75, 1].map((share) => [share, `${100 * share}%`]) };
}

/** Axes, `tall` pixels high, around what `draw` makes with the functions from places to pixels. */
function chart(tall, [xTicks, xTitle], [yTicks, yTitle], draw) {
  const { width, right, top, letter, longestTick } = PLOT;
  const thinned = (ticks) => ticks.filter((_, k) => k % Math.ceil(ticks.length / FEW_VALUES) === 0);
  const [across, up] = [thinned(xTicks), thinned(yTicks)];
  const room = (ticks) => letter * Math.min(Math.max(...ticks.map(([, label]) => label.length)), longestTick);
  const left = 28 + room(up);
  const upright = across.length * room(across) > width - left - right; // Too long to lie side by side.
  const height = top + tall + 30 + (upright ? room(across) : 10);
  const px = (place) => left + place * (width - left - right);
  const py = (place) => top + (1 - place) * tall;
  const text = (x, y, kind, whole, turn = 0) =>
    svg("text", { class: kind, transform: `translate(${x} ${y}) rotate(${turn})` },
      shortened(whole, kind === "name" ? 34 : longestTick),
      svg("title", {}, whole),
    );
  return svg(
    "svg",
    { class: "plot", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${yTitle} against ${xTitle}` },
    across.map(([at, label]) => [
      svg("path", { class: "grid", d: `M${px(at)} ${py(0)}V${py(1)}` }),
      upright ? text(px(at) + 3.5, py(0) + 5, "tick x end", label, -90) : text(px(at), py(0) + 14, "tick x", label),
    ]),
    up.map(([at, label]) => [
      svg("path", { class: "grid", d: `M${px(0)} ${py(at)}H${px(1)}` }),
      text(left - 5, py(at) + 3.5, "tick end", label),
    ]),
    svg("path", { class: "axis", d: `M${px(0)} ${py(1)}V${py(0)}H${px(1)}` }),
    text(px(0.5), height - 6, "name", xTitle),
    text(11, py(0.5), "name", yTitle, -90),
    draw(px, py),
  );
}

/** The sampled rows in which each of these variables has a value. */
function filledRows(...nodes) {
  const columns = nodes.map((node) => data.columns[node]?.values ?? []);
  return [...columns[0].keys()].filter((row) => columns.every((values) => values[row] !== null));
}

function axisOf(node, rows, kind, random) {
  const { values, labels } = data.columns[node];
  return kind(rows.map((row) => values[row]), labels, random);
}

/** Whether a few far values would press most of the others into a corner. */
function isSkewed(node, rows) {
  const { places, bands } = axisOf(node, rows, valueAxis, () => 0.5);
  places.sort((a, b) => a - b);
  const quantile = (share) => places[Math.floor(share * places.length)];
  return !bands && quantile(0.95) - quantile(0.05) < 0.25;
}

function scatterPlot(a, b, rows, kind) {
  const random = randomNumbers(12345);
  const [x, y] = [a, b].map((node) => axisOf(node, rows, kind, random));
  const r = clamp(50 / Math.sqrt(rows.length), 1.8, 3.5);
  return chart(240, [x.ticks, data.names[a]], [y.ticks, data.names[b]], (px, py) =>
    rows.map((_, k) => svg("circle", { cx: px(x.places[k]), cy: py(y.places[k]), r })),
  );
}

function histogram(node, rows) {
  const axis = axisOf(node, rows, valueAxis, () => 0.5);
  const bins = axis.bands ?? clamp(Math.round(Math.sqrt(rows.length)), 8, 24);
  const counts = Array(bins).fill(0);
  for (const place of axis.places) counts[Math.floor(place * bins)] += 1;
  const most = Math.max(...counts);
  const title = data.columns[node].values.length < data.rows ? "sampled rows" : "rows";
  return chart(84, [axis.ticks, data.names[node]], [[[0, "0"], [1, count(most)]], title], (px, py) =>
    counts.map((n, k) =>
      svg("path", { class: "bar", d: `M${px((k + 0.06) / bins)} ${py(0)}V${py(n / most)}H${px((k + 0.94) / bins)}V${py(0)}` }),
    ),
  );
}
