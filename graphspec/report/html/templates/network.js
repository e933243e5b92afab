// The picture of the network: all its nodes, or a map of discs that open to show theirs.

const EDGES_DRAWN = 12_000;
const NAMED_UP_TO = 80;
const MARKED_UP_TO = 500;
const LABELS_UP_TO = 200;
// More titles than one for this area would hide the nodes.
const PIXELS_A_TITLE = 50_000;
// A disc opens by itself at this radius in pixels, if its nodes then have room.
const OPEN_PIXELS = 130;
const PICK_PIXELS = 9;
const INK = "#222";
const HOSTILE = "#B2182B";
const FADED = 0.15;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

// The centres of circles with these radii, largest first, in rings round the first.
function inRings(radii) {
  const centers = [[0, 0]];
  let [reach, ring, angle] = [radii[0], 0, Infinity];
  for (const radius of radii.slice(1)) {
    if (angle + 2 * Math.asin(Math.min(radius / ring, 1)) > 2 * Math.PI) {
      [ring, reach, angle] = [reach + radius, reach + 2 * radius, 0];
    }
    const half = Math.asin(radius / ring);
    centers.push([ring * Math.cos(angle + half), ring * Math.sin(angle + half)]);
    angle += 2 * half;
  }
  return centers;
}

// Place the rows in a disc: in a smaller disc for each finer part, and at last in a spiral by rank.
function fillDisc(places, rows, [x, y, radius], levels) {
  const parts = levels.length ? [...groupedBy(rows, (row) => levels[0][row]).values()] : [];
  if (parts.length === 1) return fillDisc(places, rows, [x, y, radius], levels.slice(1));
  if (!parts.length) {
    return rows.forEach((row, rank) => {
      const reach = rows.length > 1 ? radius * 0.9 * Math.sqrt((rank + 0.5) / rows.length) : 0;
      places[0][row] = x + reach * Math.cos(rank * GOLDEN_ANGLE);
      places[1][row] = y + reach * Math.sin(rank * GOLDEN_ANGLE);
    });
  }
  const radii = parts.sort((a, b) => b.length - a.length).map((part) => Math.sqrt(part.length));
  inRings(radii).forEach((center, at) => fillDisc(places, parts[at], [...center, 0.9 * radii[at]], levels.slice(1)));
  // Rings that are not full leave room, so the nodes themselves are fitted to the disc.
  const [left, bottom, right, top] = boxOf(rows.map((row) => [places[0][row], places[1][row], 0]));
  const offsets = rows.map((row) => [places[0][row] - (left + right) / 2, places[1][row] - (bottom + top) / 2]);
  const scale = (0.9 * radius) / offsets.reduce((most, offset) => Math.max(most, Math.hypot(...offset)), 0);
  rows.forEach((row, at) => ([places[0][row], places[1][row]] = [x + offsets[at][0] * scale, y + offsets[at][1] * scale]));
}

// The [left, bottom, right, top] of circles given as [x, y, radius].
function boxOf(circles) {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y, radius] of circles) {
    [box[0], box[1]] = [Math.min(box[0], x - radius), Math.min(box[1], y - radius)];
    [box[2], box[3]] = [Math.max(box[2], x + radius), Math.max(box[3], y + radius)];
  }
  return box;
}

// Each cluster's disc, and the nodes' places in them. Nodes without a disc share one at the side.
function mapOf(partition) {
  const discs = new Map(partition.discs.map(([cluster, ...disc]) => [cluster, disc]));
  const discOf = (row) => (discs.has(partition.clusters[row]) ? partition.clusters[row] : null);
  const members = groupedBy(partition.byRank, discOf);
  if (members.has(null)) {
    const [, bottom, right] = boxOf(discs.values());
    const radius = Math.sqrt(members.get(null).length / partition.byRank.length);
    discs.set(null, [right + 1.2 * radius, bottom + radius, radius]);
  }
  const places = [0, 1].map(() => new Float64Array(partition.byRank.length));
  for (const [cluster, rows] of members) {
    fillDisc(places, rows, discs.get(cluster), cluster === null ? [] : partition.finer);
  }
  return { discs, members, places };
}

function median(values) {
  return Float64Array.from(values).sort()[values.length >> 1];
}

class NetworkPicture {
  // `pick` gets the change of state that a click asks for.
  constructor(nodes, pick) {
    this.nodes = nodes;
    this.degrees = named(nodes.columns, "degree").values;
    this.screen = new ZoomCanvas(byId("network"), {
      paint: (context) => this.paint(context),
      click: (pixel) => pick(this.at(pixel)),
      hover: (pixel) => this.describe(this.at(pixel)),
    });
  }

  // `scene` is what `sceneOf` gives. The view moves only when something new is picked.
  show(scene) {
    const [before, { partition, isMap }] = [this.scene, scene];
    this.scene = scene;
    this.map = isMap ? (partition.map ??= mapOf(partition)) : null;
    this.places = this.map?.places ?? this.nodes.places;
    const isNew = isMap !== before?.isMap || (isMap && partition !== before.partition);
    if (isNew) this.screen.whole = isMap ? boxOf(this.map.discs.values()) : this.boxOfRows(this.nodes.rows);
    const aim = JSON.stringify([scene.cluster, scene.part, scene.node, scene.search]);
    if (isNew || aim !== this.aim) this.screen.view = this.screen.viewOf(this.target());
    this.aim = aim;
    this.screen.draw();
  }

  boxOfRows(rows, margin = 0) {
    return boxOf(rows.map((row) => [this.places[0][row], this.places[1][row], margin]));
  }

  target() {
    const { node, links, focus, cluster, marked } = this.scene;
    const margin = (this.screen.whole[2] - this.screen.whole[0]) / (this.map ? 300 : 40);
    if (node !== null) return this.boxOfRows([node, ...links.map((link) => link.row)], margin);
    if (this.map?.discs.has(cluster) && cluster !== null && this.scene.part === null) {
      return boxOf([this.map.discs.get(cluster)]);
    }
    const rows = focus ?? marked;
    return rows.length ? this.boxOfRows(rows, margin) : this.screen.whole;
  }

  pixelOf(row) {
    return [this.screen.toX(this.places[0][row]), this.screen.toY(this.places[1][row])];
  }

  isInSight([x, y], margin = 0) {
    const { width, height } = this.screen;
    return x > -margin && x < width + margin && y > -margin && y < height + margin;
  }

  // What lies at a pixel, as a change of state.
  at([x, y]) {
    const distance = ([u, v]) => Math.hypot(u - x, v - y);
    const label = this.labels.find(({ box }) => box[0] < x && x < box[2] && box[1] < y && y < box[3]);
    if (label) return label.change;
    let [node, nearest] = [null, PICK_PIXELS];
    for (const row of [...this.inSight, ...this.scene.links.map((link) => link.row)]) {
      const apart = distance(this.pixelOf(row));
      if (apart < nearest) [node, nearest] = [row, apart];
    }
    if (node !== null) return { node };
    const disc = this.discs.find((disc) => distance(disc.center) < Math.max(disc.radius, 4));
    return { cluster: disc?.cluster ?? null, node: null };
  }

  describe({ node = null, cluster = null }) {
    if (node !== null) return this.nodes.names[node];
    return cluster === null ? "" : `Cluster ${this.scene.partition.labelOf(cluster, 200)}`;
  }

  paint(context) {
    this.context = context;
    [this.labels, this.discs] = [[], []];
    const drawn = this.map ? this.paintDiscs() : this.nodes.rows;
    this.inSight = drawn.filter((row) => this.isInSight(this.pixelOf(row)));
    const { width, height } = this.screen;
    this.radius = Math.min(Math.max(0.16 * Math.sqrt((width * height) / this.inSight.length), 1), 6);
    const [edges, edgesInSight] = this.paintEdges(drawn);
    this.paintNodes();
    this.paintMarks();
    this.paintLabels();
    byId("network-caption").textContent = this.caption(edges, edgesInSight);
    return this.inSight.length + edges + 3 * this.discs.length;
  }

  caption(edges, edgesInSight) {
    const zoom = this.screen.view.scale / this.screen.wholeScale;
    const sampled = edges < edgesInSight ? ` (${grouped(edges)} drawn)` : "";
    const parts = [
      this.map && `A disc's area grows with its ${NOUN}s, and a line's width with the weight between two clusters; each cluster's heaviest three are drawn.`,
      this.inSight.length && `In sight: ${counted(this.inSight.length, NOUN)}, ${counted(edgesInSight, "edge")}${sampled}.`,
      this.inSight.length && !this.nodes.hasAllEdges && "This page does not hold every edge.",
      !this.map && this.scene.partition.members.has(null) && `Grey ${NOUN}s are in no cluster.`,
      this.inSight.length && this.nodes.isSigned && "Red edges are negative.",
      this.inSight.length && this.nodes.sides && "Discs are one side of the network, and squares the other.",
      `Zoom ${zoom.toFixed(1)}×.`,
    ];
    return parts.filter(Boolean).join(" ");
  }

  line(from, to, style) {
    Object.assign(this.context, style).beginPath();
    this.context.moveTo(...from);
    this.context.lineTo(...to);
    this.context.stroke();
  }

  // The second side of a two-mode network is square.
  paintNode(row, radius, style, outline) {
    this.circle(this.pixelOf(row), radius, style, outline, this.nodes.sides?.[row]);
  }

  circle([x, y], radius, style, outline, isSquare) {
    Object.assign(this.context, { globalAlpha: 1 }, style).beginPath();
    if (isSquare) this.context.rect(x - radius, y - radius, 2 * radius, 2 * radius);
    else this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.context.fill();
    if (outline) Object.assign(this.context, { strokeStyle: outline, lineWidth: 1.5 }).stroke();
  }

  // Returns the nodes of the discs that are open.
  paintDiscs() {
    const { partition, cluster: picked, node } = this.scene;
    const { toX, toY, view } = this.screen;
    const discs = [...this.map.discs].map(([cluster, [x, y, radius]]) => {
      return { cluster, center: [toX(x), toY(y)], radius: radius * view.scale };
    });
    const opacity = Math.min(4 / Math.sqrt(partition.links.length), 0.4);
    for (const [first, second, weight] of partition.links) {
      const isPicked = [first, second].some((at) => discs[at].cluster === picked);
      const globalAlpha = isPicked ? 0.6 : picked === null && node === null ? opacity : opacity / 4;
      const lineWidth = 0.4 + weight * Math.min(discs[second].radius / 2, 7);
      this.line(discs[first].center, discs[second].center, { strokeStyle: "#666", globalAlpha, lineWidth });
    }
    this.discs = discs.filter((disc) => this.isInSight(disc.center, disc.radius));
    return this.discs.flatMap((disc) => {
      const { cluster, center, radius } = disc;
      const rows = this.map.members.get(cluster) ?? [];
      const isPicked = cluster !== null && (cluster === picked || cluster === partition.clusters[node]);
      disc.isOpen = isPicked || (radius > OPEN_PIXELS && radius > 9 * Math.sqrt(rows.length));
      const globalAlpha = disc.isOpen ? 0.1 : picked === null && node === null ? 1 : 0.35;
      this.circle(center, radius, { fillStyle: "#fff" });
      this.circle(center, radius, { fillStyle: partition.colorOf(cluster), globalAlpha });
      return disc.isOpen ? rows : [];
    });
  }

  // Returns how many edges were drawn, and how many have an end in sight.
  paintEdges(drawn) {
    const { sources, targets, weights } = this.nodes;
    const { partition, isLit } = this.scene;
    const status = new Uint8Array(this.nodes.rows.length);
    for (const row of drawn) status[row] = 1;
    for (const row of this.inSight) status[row] = 2;
    const edges = [];
    sources.forEach((source, edge) => {
      const target = targets[edge];
      const isInside = !this.map || partition.clusters[source] === partition.clusters[target];
      if (status[source] * status[target] > 1 && isInside) edges.push(edge);
    });
    const step = Math.ceil(edges.length / EDGES_DRAWN);
    const opacity = Math.min(Math.max(12 / Math.sqrt(edges.length / step), 0.12), 0.55);
    for (let at = 0; at < edges.length; at += step) {
      const ends = [sources[edges[at]], targets[edges[at]]];
      const globalAlpha = ends.every(isLit) ? opacity : opacity / 4;
      const strokeStyle = weights?.[edges[at]] < 0 ? HOSTILE : "#666";
      const style = { strokeStyle, lineWidth: edges.length > 1000 ? 0.5 : 1, globalAlpha };
      this.line(this.pixelOf(ends[0]), this.pixelOf(ends[1]), style);
    }
    return [Math.ceil(edges.length / step) || 0, edges.length];
  }

  paintNodes() {
    const { isLit, colorOf } = this.scene;
    for (const lit of [false, true]) {
      for (const row of this.inSight) {
        if (isLit(row) !== lit) continue;
        const style = { fillStyle: colorOf(row), globalAlpha: lit ? 1 : FADED };
        this.paintNode(row, this.radius, style);
      }
    }
  }

  paintMarks() {
    const { node, links, marked, colorOf } = this.scene;
    const mark = (row, radius, outline) => this.paintNode(row, radius, { fillStyle: colorOf(row) }, outline);
    for (const { row, weight } of links) {
      this.line(this.pixelOf(node), this.pixelOf(row), { strokeStyle: weight < 0 ? HOSTILE : INK, lineWidth: 1, globalAlpha: 0.6 });
    }
    for (const { row } of links) mark(row, Math.max(this.radius, 4), "#fff");
    for (const row of marked.slice(0, MARKED_UP_TO)) mark(row, Math.max(this.radius, 5), INK);
    if (node !== null) mark(node, 9, INK);
  }

  // The most important first, since a label is left out where it would cover an earlier one.
  paintLabels() {
    const { node, links, marked, parts, cluster, isLit, colorOf } = this.scene;
    const name = (row) => this.label(shortened(this.nodes.names[row], 30), this.pixelOf(row), { node: row }, { lift: 16 });
    const important = [node ?? [], marked, links.map((link) => link.row)].flat();
    new Set(important.slice(0, LABELS_UP_TO)).forEach(name);
    parts.slice(0, LABELS_UP_TO).forEach((rows, part) => {
      this.label(`${cluster}.${part}`, this.heartOf(rows), { part, node: null }, { ground: colorOf(rows[0]), lift: 12 });
    });
    for (const { cluster, center, radius, isOpen } of this.discs.filter((disc) => disc.radius > 8)) {
      this.labelCluster(cluster, center, Math.min(radius / 2.5, 50), isOpen ? radius : 0);
    }
    const lit = this.inSight.filter(isLit);
    if (!this.map && !parts.length) this.labelClustersOf(lit);
    if (lit.length <= NAMED_UP_TO) lit.sort(comparing(this.degrees, -1)).forEach(name);
  }

  labelClustersOf(rows) {
    const { clusters, members } = this.scene.partition;
    // A speck of a cluster whose bulk is out of sight gets no label.
    const isSeen = ([cluster, seen]) => seen.length >= Math.max(members.get(cluster).length / 4, rows.length / 200);
    const seen = [...groupedBy(rows, (row) => clusters[row])].filter((entry) => entry[0] !== null && isSeen(entry));
    seen.sort((a, b) => b[1].length - a[1].length);
    const titled = (this.screen.width * this.screen.height) / PIXELS_A_TITLE;
    seen.forEach(([cluster, own], rank) => this.labelCluster(cluster, this.heartOf(own), rank < titled ? 26 : 0, 12));
  }

  // With up to so many letters of its term if there is room, and else by its number alone.
  labelCluster(cluster, pixel, letters, lift) {
    const { partition } = this.scene;
    const texts = cluster === null ? ["the rest"] : [letters > 8 && partition.labelOf(cluster, letters), String(cluster)];
    const style = { ground: partition.colorOf(cluster), lift };
    texts.some((text) => text && this.label(text, pixel, { cluster, node: null }, style));
  }

  // The pixel of the member that is nearest to the middle, so that a label never stands alone.
  heartOf(rows) {
    const [x, y] = this.places.map((axis) => median(rows.map((row) => axis[row])));
    const apart = (row) => Math.hypot(this.places[0][row] - x, this.places[1][row] - y);
    return this.pixelOf(rows.reduce((best, row) => (apart(row) < apart(best) ? row : best)));
  }

  // `change` is what a click on the label asks for. Returns whether there was room.
  label(text, [x, below], change, { ground = "#ffffffc0", lift }) {
    const context = Object.assign(this.context, { font: "12px system-ui, sans-serif", globalAlpha: 1 });
    const half = context.measureText(text).width / 2 + 3;
    const [middle, y] = [Math.min(Math.max(x, half), this.screen.width - half), below - lift];
    const box = [middle - half, y - 8, middle + half, y + 8];
    const covers = ({ box: other }) => box[0] < other[2] && other[0] < box[2] && box[1] < other[3] && other[1] < box[3];
    if (!this.isInSight([x, y]) || this.labels.some(covers)) return false;
    this.labels.push({ box, change });
    Object.assign(context, { fillStyle: ground }).beginPath();
    context.roundRect(box[0], box[1], 2 * half, 16, 4);
    context.fill();
    if (change.node === null) Object.assign(context, { strokeStyle: "#fff", lineWidth: 1.5 }).stroke();
    const [red, green, blue] = [1, 3, 5].map((at) => parseInt(ground.slice(at, at + 2), 16));
    const fillStyle = 0.3 * red + 0.59 * green + 0.11 * blue < 128 ? "#fff" : "#000";
    Object.assign(context, { fillStyle, textAlign: "center", textBaseline: "middle" }).fillText(text, middle, y + 1);
    return true;
  }
}
