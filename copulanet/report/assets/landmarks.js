// From afar no name can be read, so those of the best connected variables are written large.

const MOST_LANDMARKS = 14;

/** Add the names to `scene`, and give the function that sizes them for a scale. */
function addLandmarks(scene) {
  const layer = scene.appendChild(svg("g", { class: "landmarks", "aria-hidden": true }));
  const candidates = hubs.slice(0, 4 * MOST_LANDMARKS).map((node) => ({
    ...centreOf(node),
    text: shortened(data.names[node], 16),
  }));
  return (scale) => {
    const collide = (a, b) =>
      Math.abs(a.x - b.x) * scale < 5 * (a.text.length + b.text.length) && Math.abs(a.y - b.y) * scale < 22;
    const kept = [];
    for (const each of candidates) if (!kept.some((other) => collide(each, other))) kept.push(each);
    filled(layer, { "font-size": 12 / scale, "stroke-width": 4 / scale }, []).replaceChildren(
      ...kept.slice(0, MOST_LANDMARKS).map(({ x, y, text }) => svg("text", { x, y: y - 14 - 4 / scale }, text)),
    );
  };
}
