// The page's state, which its address keeps, and everything that follows from it.

const SIDE_ROWS = 12;
const START = {
  k: document.body.dataset.reported,
  drawing: document.body.dataset.drawing,
  search: "",
  unassigned: "",
  attribute: "",
  value: "",
  from: "",
  to: "",
  // Numbers, or null for none.
  cluster: null,
  level: null,
  part: null,
  node: null,
};
let state = stateInAddress();
let nodes, picture, nodeTable, shownScene;
const partitions = new Map();

function stateInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const read = ([key, start]) => {
    const text = given.get(key);
    return [key, start === null ? (/^\d+$/.test(text) ? Number(text) : null) : (text ?? start)];
  };
  const found = Object.fromEntries(Object.entries(START).map(read));
  return all("#picker button").some((one) => one.dataset.k === found.k) ? found : { ...found, k: START.k };
}

// A change also undoes what rested on the earlier value.
function update(change) {
  const changes = (key) => key in change && change[key] !== state[key];
  state = {
    ...state,
    ...(changes("k") && { cluster: null, level: null, part: null }),
    ...(changes("cluster") && { level: null, part: null }),
    ...(changes("search") && { node: null }),
    ...change,
  };
  const kept = Object.entries(state).filter(([key, value]) => value !== START[key]);
  history.replaceState(null, "", `#${new URLSearchParams(kept)}`);
  return show();
}

// A cluster is picked out with all its members, so the search that led to it ends.
function pickInPicture(change) {
  update(Number.isInteger(change.cluster) ? { search: "", ...change } : change);
  byId("network").scrollIntoView({ block: "nearest" });
}

// What the state means for this partition. Numbers that it lacks count as none.
function sceneOf(partition) {
  const { search } = state;
  const cluster = state.cluster !== null && state.cluster < partition.k ? state.cluster : null;
  const levels = cluster === null ? [] : partition.levelsOf(cluster);
  const parts = levels[state.level - 1] ?? [];
  const part = parts[state.part] ? state.part : null;
  const partOf = new Map(parts.flatMap((rows, part) => rows.map((row) => [row, part])));
  const focus = cluster === null ? null : (parts[part] ?? partition.members.get(cluster) ?? []);
  const found = nodes.search(search);
  const marked = [...new Set([...found.exact, ...found.rows])];
  const isOneName = found.exact.size === 1 || marked.length === 1;
  const node = state.node in nodes.names ? state.node : isOneName && cluster === null ? marked[0] : null;
  const links = node === null ? [] : nodes.linksOf(node);
  const near = node === null ? marked : [node, ...links.map((link) => link.row)];
  const lit = new Set([...(focus ?? []), ...near]);
  const colorOf = (row) => {
    if (!parts.length || partition.clusters[row] !== cluster) return partition.colorOf(partition.clusters[row]);
    return partOf.has(row) ? partition.palette[partOf.get(row) % partition.palette.length] : UNASSIGNED_COLOR;
  };
  const isLit = (row) => !lit.size || lit.has(row);
  const [isMap, level] = [state.drawing === "map" || !nodes.places, parts.length ? state.level : 0];
  return { partition, isMap, search, found, marked, node, links, cluster, levels, level, parts, part, partOf, focus, colorOf, isLit };
}

async function show() {
  const { k } = state;
  for (const view of all(".view")) view.hidden = view.dataset.k !== k;
  for (const one of all("#picker button")) one.ariaPressed = one.dataset.k === k;
  for (const one of all(".gap, #candidates tr")) one.classList.toggle("shown", one.dataset.k === k);
  for (const input of [byId("find"), byId("search")]) if (input.value !== state.search) input.value = state.search;
  byId("copied").textContent = "";
  document.body.ariaBusy = true;
  if (!partitions.has(k)) partitions.set(k, loading.then(() => Partition.load(k, nodes)));
  const partition = await partitions.get(k);
  if (k !== state.k) return;
  const scene = (shownScene = sceneOf(partition));
  for (const one of all("#drawings button")) one.ariaPressed = (one.value === "map") === scene.isMap;
  picture.show(scene);
  showDetails(scene);
  nodeTable.show(scene);
  for (const table of partition.tables) showSideTable(table, scene);
  document.body.ariaBusy = false;
}

// In every table, a cluster's number leads to that cluster.
function clusterCell(partition, { name, values }, row) {
  if ((name !== "cluster" && name !== "other") || values[row] === null) return null;
  return clusterLink(partition, values[row], String(values[row]));
}

// The table of clusters marks the picked one, and the others keep to it.
function showSideTable(entry, { partition, cluster }) {
  const { columns, total } = entry.data;
  entry.table ??= new DataTable(entry.holder, SIDE_ROWS, (...cell) => clusterCell(partition, ...cell));
  const ends = ["cluster", "other"].flatMap((name) => named(columns, name) ?? []);
  const isPicked = (row) => ends.some(({ values }) => values[row] === cluster);
  const isFiltered = cluster !== null && entry.kind !== "clusters";
  const rows = [...columns[0].values.keys()];
  entry.table.show({
    columns,
    rows: isFiltered ? rows.filter(isPicked) : rows,
    remarks: [
      isFiltered && `cluster ${cluster} only`,
      rows.length < total && `this page holds the first ${grouped(rows.length)} of ${grouped(total)}`,
    ],
    name: `${entry.kind}-k${partition.k}`,
    marked: (row) => !isFiltered && isPicked(row),
  });
}

function connectPickers() {
  const rows = all("#candidates tbody tr");
  for (const one of all("#picker button")) {
    const k = one.dataset.k;
    const gap = byId(`gap-${k}`);
    gap?.classList.add("gap");
    const row = rows.find((each) => each.cells[0].textContent === grouped(Number(k)));
    for (const picker of [one, gap, row].filter(Boolean)) {
      picker.dataset.k = k;
      picker.onclick = () => update({ k });
    }
  }
}

function connectPicture() {
  const { screen } = picture;
  byId("find").oninput = ({ target }) => update({ search: target.value, cluster: null });
  byId("drawings").hidden = !nodes.places;
  for (const one of all("#drawings button")) one.onclick = () => update({ drawing: one.value });
  byId("zoom-in").onclick = () => screen.zoom(ZOOM_STEP);
  byId("zoom-out").onclick = () => screen.zoom(1 / ZOOM_STEP);
  byId("zoom-whole").onclick = () => Object.assign(screen, { view: screen.viewOf(screen.whole) }).draw();
  byId("save-network").onclick = () => screen.canvas.toBlob((blob) => save(blob, `network-k${state.k}.png`));
}

function offerPictures() {
  const saving = (href, download) => element("a", { href, download }, "Save as SVG");
  for (const image of all("figure img")) {
    image.nextElementSibling.append(" ", saving(image.src, image.dataset.name));
  }
  const figure = byId("eigengap");
  const svg = new XMLSerializer().serializeToString(figure.querySelector("svg"));
  const address = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  figure.querySelector("figcaption").append(saving(address, figure.dataset.name));
}

async function copyMethods() {
  const text = document.querySelector(".view:not([hidden]) .methods");
  try {
    await navigator.clipboard.writeText(text.textContent);
    byId("copied").textContent = "Copied";
  } catch {
    // The reader's browser may deny a page the clipboard.
    getSelection().selectAllChildren(text);
    byId("copied").textContent = "Selected; now press Ctrl+C or ⌘C";
  }
}

function setPrinting(printing) {
  DataTable.printing = printing;
  if (shownScene) for (const { table } of [nodeTable, ...shownScene.partition.tables]) table.draw();
}

async function load() {
  const { edges } = byId("explorer").dataset;
  nodes = new Nodes(...(await Promise.all([unpack(byId("node-table").dataset.packed), edges ? unpack(edges) : null])));
  picture = new NetworkPicture(nodes, pickInPicture);
  nodeTable = new NodeTable(nodes);
  connectPicture();
}

const loading = load();
offerPictures();
connectPickers();
byId("copy").onclick = copyMethods;
// The address holds the state, so a link to a section must not replace it.
for (const anchor of all("#contents a")) {
  anchor.onclick = (event) => {
    event.preventDefault();
    Object.assign(byId(anchor.hash.slice(1)), { tabIndex: -1 }).focus({ preventScroll: true });
    document.activeElement.scrollIntoView();
  };
}
addEventListener("hashchange", () => {
  state = stateInAddress();
  show();
});
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
show();
