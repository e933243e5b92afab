// The words beside the picture: the nodes found, the marked node's links, and the cluster picked.

const LISTED_UP_TO = 24;
const paragraph = (...content) => element("p", {}, ...content);
const aside = (...content) => element("p", { className: "aside" }, ...content);

function list(items, contentOf, { most = LISTED_UP_TO, className = "run" } = {}) {
  const entries = (some) => some.map((item, at) => element("li", {}, ...contentOf(item, at)));
  const made = element("ul", { className }, ...entries(items.slice(0, most)));
  if (items.length > most) {
    const showMore = () => made.replaceWith(list(items, contentOf, { most: most * 10, className }));
    made.append(element("li", {}, link(showMore, `and ${grouped(items.length - most)} more`)));
  }
  return made;
}

function nodeLink(scene, row) {
  return link(() => update({ node: row }), swatch(scene.colorOf(row)), scene.partition.nodes.names[row]);
}

function clusterLink(partition, cluster, text = partition.labelOf(cluster, 80)) {
  return link(() => pickInPicture({ cluster, node: null }), swatch(partition.colorOf(cluster)), text);
}

function searchDetails(scene) {
  const { marked, found } = scene;
  const missing = found.missing.length ? [paragraph(`Not found: ${found.missing.join(", ")}`)] : [];
  if (!marked.length || (marked.length === 1 && scene.node === marked[0])) return missing;
  const heading = element("h3", {}, `${counted(marked.length, NOUN)} found`);
  return [heading, ...missing, list(marked, (row) => [nodeLink(scene, row)], { most: 12 })];
}

function nodeDetails(scene) {
  const { partition, node, links } = scene;
  const cluster = partition.clusters[node];
  const inside = links.filter(({ row }) => partition.clusters[row] === cluster).length;
  const home = cluster === null ? ["In no cluster"] : [clusterLink(partition, cluster, `In cluster ${partition.labelOf(cluster, 80)}`)];
  const held = partition.nodes.hasAllEdges ? "" : " in this page";
  const weighed = ({ row, weight }) => [nodeLink(scene, row), weight === undefined ? "" : ` (${weight})`];
  return [
    element("h3", {}, partition.nodes.names[node]),
    paragraph(...home),
    paragraph(counted(links.length, "link") + held + (cluster === null ? "" : `, ${grouped(inside)} inside its cluster`)),
    list(links, weighed),
  ];
}

function clusterDetails(scene) {
  const { partition, cluster, levels, parts } = scene;
  const levelButton = (text, level) => {
    const made = button(() => update({ level, part: null, node: null }), text);
    return [Object.assign(made, { id: `level-${level}`, ariaPressed: level === scene.level }), " "];
  };
  const steps = ["Whole", ...levels.map((level) => counted(level.length, "part"))];
  const partEntry = (rows, part) => [
    link(() => update({ part, node: null }), swatch(scene.colorOf(rows[0])), `${cluster}.${part}`),
    ` ${counted(rows.length, NOUN)}: ${shortened(rows.slice(0, 3).map((row) => partition.nodes.names[row]).join(", "), 18)}`,
  ];
  const size = `${partition.measure("size", cluster)} ${NOUN}s`;
  return [
    element("h3", {}, swatch(partition.colorOf(cluster)), `Cluster ${partition.labelOf(cluster, 160)}`),
    paragraph(`${size}, conductance ${partition.measure("conductance", cluster)}`),
    levels.length ? paragraph(...steps.flatMap(levelButton)) : aside("It has no finer levels."),
    parts.length ? list(parts, partEntry, { most: 8, className: "" }) : "",
    paragraph(scene.part === null ? "Members, the most central first:" : `Members of ${cluster}.${scene.part}:`),
    list(scene.focus, (row) => [nodeLink(scene, row)], { most: 12 }),
  ];
}

function overview({ partition }) {
  const clusters = [...Array(Number(partition.k)).keys()];
  const entry = (cluster) => [clusterLink(partition, cluster, partition.labelOf(cluster, 30))];
  const layout = partition.titles ? { most: 18, className: "" } : { most: 60 };
  return [
    aside(`Scroll or pinch to zoom, and drag to move. Click a ${NOUN} to see its links, or a cluster to pick it out and open it.`),
    element("h3", {}, "Clusters"),
    list(clusters, entry, layout),
  ];
}

function showDetails(scene) {
  const holder = byId("details");
  const focused = holder.contains(document.activeElement) && document.activeElement;
  const picked = [
    ...searchDetails(scene),
    ...(scene.node === null ? [] : nodeDetails(scene)),
    ...(scene.cluster === null ? [] : clusterDetails(scene)),
  ];
  const back = paragraph(button(() => update({ search: "", cluster: null, node: null }), "Back to all"));
  holder.replaceChildren(...(picked.length ? [...picked, back] : overview(scene)));
  if (focused) (byId(focused.id || holder.id) ?? holder).focus({ preventScroll: true });
}
