// Panning and zooming, by mouse, touch and keyboard.

const LEGIBLE = 0.75; // The scale at which names are easy to read.
const SMALL = 0.5; // The least at which a selection is shown.
const FAR = 0.33; // Below this names cannot be read, and boxes become marks.

class View {
  #pointers = new Map();
  #travel = 0;
  #moved = false;

  /** `tap` gets the element under a press that was not a drag. */
  constructor(frame, tap) {
    const picture = frame.querySelector("svg");
    const { width, height } = picture.viewBox.baseVal;
    Object.assign(this, { frame, scene: picture.querySelector(".scene"), width, height });
    this.label = addLandmarks(this.scene);
    picture.removeAttribute("viewBox");
    this.fit();
    new ResizeObserver(() => this.#moved || this.fit()).observe(frame);

    frame.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    frame.addEventListener("keydown", (event) => this.#key(event));
    frame.addEventListener("pointerdown", (event) => this.#press(event));
    frame.addEventListener("click", (event) => this.#travel < 6 && tap(event.target));
    addEventListener("pointermove", (event) => this.#drag(event));
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, (event) => this.#pointers.delete(event.pointerId));
    }
  }

  fit() {
    this.#centre(this.width / 2, this.height / 2, this.#scaleFor(this.width, this.height));
    this.#moved = false;
  }

  /** Show all these points if names stay legible, or else the first. */
  reveal(points) {
    if (this.scale >= LEGIBLE && points.every((point) => this.#sees(point))) return;
    const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
    const [left, right] = [Math.min(...xs), Math.max(...xs)];
    const [top, bottom] = [Math.min(...ys), Math.max(...ys)];
    const scale = Math.min(this.#scaleFor(right - left + 180, bottom - top + 80), 1);
    if (scale >= SMALL) this.#centre((left + right) / 2, (top + bottom) / 2, scale);
    else this.#centre(points[0].x, points[0].y, LEGIBLE);
  }

  /** Zoom about a point of the frame. */
  zoom(factor, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2) {
    const scale = clamp(this.scale * factor, this.#scaleFor(this.width, this.height) / 2, 4);
    const ratio = scale / this.scale;
    this.#place(x - (x - this.x) * ratio, y - (y - this.y) * ratio, scale);
  }

  #pan(dx, dy) {
    this.#place(this.x + dx, this.y + dy, this.scale);
  }

  #scaleFor(width, height) {
    return Math.min(this.frame.clientWidth / width, this.frame.clientHeight / height, 1.4) || 1;
  }

  #sees(point) {
    const [x, y] = [this.x + point.x * this.scale, this.y + point.y * this.scale];
    return x > 0 && y > 0 && x < this.frame.clientWidth && y < this.frame.clientHeight;
  }

  #centre(x, y, scale) {
    const { clientWidth, clientHeight } = this.frame;
    this.#place(clientWidth / 2 - x * scale, clientHeight / 2 - y * scale, scale);
  }

  #place(x, y, scale) {
    if (scale < FAR && scale !== this.scale) this.label(scale);
    Object.assign(this, { x, y, scale });
    this.#moved = true;
    this.scene.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    this.frame.classList.toggle("far", scale < FAR);
  }

  #inFrame(event) {
    const { left, top } = this.frame.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  #wheel(event) {
    event.preventDefault();
    const { x, y } = this.#inFrame(event);
    // Some browsers count lines, and a pinch on a touchpad comes as small steps with Ctrl.
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    this.zoom(Math.exp(-clamp(pixels, -200, 200) / 400), x, y);
  }

  #key(event) {
    const action = {
      ArrowLeft: () => this.#pan(60, 0),
      ArrowRight: () => this.#pan(-60, 0),
      ArrowUp: () => this.#pan(0, 60),
      ArrowDown: () => this.#pan(0, -60),
      "+": () => this.zoom(1.4),
      "=": () => this.zoom(1.4),
      "-": () => this.zoom(1 / 1.4),
      0: () => this.fit(),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  #press(event) {
    if (event.button) return;
    if (!this.#pointers.size) this.#travel = 0;
    this.#pointers.set(event.pointerId, this.#inFrame(event));
  }

  #drag(event) {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    const to = this.#inFrame(event);
    const other = [...this.#pointers.values()].find((point) => point !== from);
    const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    this.#pointers.set(event.pointerId, to);
    this.#travel += distance(from, to);
    const share = other ? 0.5 : 1; // Two fingers carry the point midway between them.
    this.#pan((to.x - from.x) * share, (to.y - from.y) * share);
    if (other) {
      const spread = distance(to, other) / distance(from, other);
      this.zoom(spread || 1, (to.x + other.x) / 2, (to.y + other.y) / 2);
    }
  }
}
