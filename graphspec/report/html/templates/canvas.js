// A canvas that is panned and zoomed by mouse, touch or keyboard.

// A picture of more shapes than this moves as an image, and is drawn anew once it rests.
const DRAWN_LIVE = 2_000;
const REST_MILLISECONDS = 120;
const CLICK_PIXELS = 4;
const MARGIN_PIXELS = 30;
const ZOOM_STEP = 1.6;
const MOST_ZOOM = 2_000;

class ZoomCanvas {
  view = { x: 0, y: 0, scale: 1 };
  pointers = new Map();

  // `paint(context)` draws and returns the number of shapes. `click` and `hover` get a pixel.
  constructor(canvas, { paint, click, hover }) {
    Object.assign(this, { canvas, paint, context: canvas.getContext("2d") });
    this.image = element("canvas");
    this.measure();
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      if (!this.pointers.size) this.dragged = 0;
      this.pointers.set(event.pointerId, this.pixelOf(event));
    };
    canvas.onpointermove = (event) => {
      if (this.pointers.has(event.pointerId)) this.drag(event);
      else canvas.title = hover(this.pixelOf(event));
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => this.pointers.delete(event.pointerId);
    canvas.onclick = (event) => this.dragged < CLICK_PIXELS && click(this.pixelOf(event));
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoom(ZOOM_STEP ** (-event.deltaY / (event.deltaMode ? 5 : 150)), this.pixelOf(event));
    };
    canvas.onkeydown = (event) => this.press(event);
    new ResizeObserver(() => canvas.clientWidth && canvas.clientWidth !== this.width && this.resize()).observe(canvas);
  }

  measure() {
    Object.assign(this, { width: this.canvas.clientWidth, height: this.canvas.clientHeight });
    // Twice the screen's pixels are sharp enough for print too.
    this.density = Math.max(devicePixelRatio, 2);
    for (const canvas of [this.canvas, this.image]) {
      Object.assign(canvas, { width: this.width * this.density, height: this.height * this.density });
    }
  }

  resize() {
    if (!this.whole) return this.measure();
    const zoom = this.view.scale / this.wholeScale;
    this.measure();
    this.view.scale = zoom * this.wholeScale;
    this.draw();
  }

  pixelOf(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  toX = (x) => (x - this.view.x) * this.view.scale + this.width / 2;
  toY = (y) => (this.view.y - y) * this.view.scale + this.height / 2;

  // The view in which a box of [left, bottom, right, top] fills the canvas.
  viewOf([left, bottom, right, top]) {
    const across = (pixels, length) => Math.max(pixels - 2 * MARGIN_PIXELS, 1) / (length || 1);
    const scale = Math.min(across(this.width, right - left), across(this.height, top - bottom));
    return { x: (left + right) / 2, y: (bottom + top) / 2, scale };
  }

  // `whole` is the box of everything, which bounds the zoom.
  get wholeScale() {
    return this.viewOf(this.whole).scale;
  }

  zoom(factor, [x, y] = [this.width / 2, this.height / 2]) {
    const { view, wholeScale } = this;
    const scale = Math.min(Math.max(view.scale * factor, wholeScale / 2), wholeScale * MOST_ZOOM);
    const change = 1 - scale / view.scale;
    view.scale = scale;
    this.pan((x - this.width / 2) * change, (y - this.height / 2) * change);
  }

  pan(right, down) {
    this.view.x -= right / this.view.scale;
    this.view.y += down / this.view.scale;
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.shapes < DRAWN_LIVE) this.draw();
      else this.moveImage();
    });
  }

  drag(event) {
    const [before, now] = [this.pointers.get(event.pointerId), this.pixelOf(event)];
    const [other] = [...this.pointers.values()].filter((pixel) => pixel !== before);
    const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    this.pointers.set(event.pointerId, now);
    this.dragged += apart(before, now);
    if (other) this.zoom(apart(now, other) / (apart(before, other) || 1), other);
    else this.pan(now[0] - before[0], now[1] - before[1]);
  }

  press(event) {
    const step = this.width / 8;
    const moves = { ArrowLeft: [step, 0], ArrowRight: [-step, 0], ArrowUp: [0, step], ArrowDown: [0, -step] };
    const zooms = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP };
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in moves) this.pan(...moves[event.key]);
    else if (event.key in zooms) this.zoom(zooms[event.key]);
    else return;
    event.preventDefault();
  }

  cleared() {
    const { context, density } = this;
    context.setTransform(density, 0, 0, density, 0, 0);
    Object.assign(context, { fillStyle: "#fff", globalAlpha: 1 });
    context.fillRect(0, 0, this.width, this.height);
    return context;
  }

  draw() {
    clearTimeout(this.resting);
    this.shapes = this.paint(this.cleared());
    this.drawn = { ...this.view };
    this.isCopied = false;
  }

  moveImage() {
    if (!this.isCopied) this.image.getContext("2d").drawImage(this.canvas, 0, 0);
    this.isCopied = true;
    const factor = this.view.scale / this.drawn.scale;
    const [width, height] = [this.width * factor, this.height * factor];
    const [left, top] = [this.toX(this.drawn.x) - width / 2, this.toY(this.drawn.y) - height / 2];
    this.cleared().drawImage(this.image, left, top, width, height);
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.draw(), REST_MILLISECONDS);
  }
}
