// The node table and its filters.

const NODE_ROWS = 25;
// A numeric attribute with more values than this is filtered by a range.
const LISTED_NUMBERS = 30;
const MOST_OPTIONS = 2_000;

function setOptions(select, entries, value) {
  select.replaceChildren(...entries.map(([text, value]) => new Option(text, value)));
  select.value = value;
}

class NodeTable {
  constructor(nodes) {
    this.nodes = nodes;
    this.table = new DataTable(byId("node-table"), NODE_ROWS, (column, row) => {
      if (column.name === "node") return link(() => pickInPicture({ node: row }), nodes.names[row]);
      return clusterCell(this.partition, column, row);
    });
    const titles = nodes.attributes.map((column, at) => [column.title, at]);
    setOptions(byId("attribute"), [["Filter by an attribute", ""], ...titles], "");
    byId("attribute").hidden = !titles.length;
    byId("attribute").onchange = ({ target }) => update({ attribute: target.value, value: "", from: "", to: "" });
    for (const id of ["value", "from", "to"]) byId(id).oninput = ({ target }) => update({ [id]: target.value });
    byId("search").oninput = ({ target }) => update({ search: target.value });
    byId("cluster-filter").onchange = ({ target: { value } }) => {
      update({ cluster: /^\d/.test(value) ? Number(value) : null, unassigned: value === "none" ? "only" : "", node: null });
    };
  }

  show(scene) {
    const { partition, found, cluster } = scene;
    if (partition !== this.partition) this.listClusters(partition);
    this.partition = partition;
    const onlyUnassigned = state.unassigned && cluster === null && partition.members.has(null);
    byId("cluster-filter").value = cluster ?? (onlyUnassigned ? "none" : "");
    const [passes, filter] = this.attributeFilter();
    const members = scene.focus ?? (onlyUnassigned ? partition.members.get(null) : partition.byRank);
    const query = scene.search.trim();
    const remarks = [
      cluster !== null && `cluster ${cluster}${scene.part === null ? "" : `.${scene.part}`}`,
      onlyUnassigned && "in no cluster",
      filter,
      query && `search “${shortened(query, 60)}”`,
      found.missing.length && `not found: ${shortened(found.missing.join(", "), 200)}`,
    ];
    const rows = members.filter((row) => passes(row) && (!query || found.rows.has(row)));
    const [name, marked] = [`nodes-k${partition.k}`, (row) => row === scene.node];
    this.table.show({ columns: this.columns(scene), rows, remarks, name, pinned: found.exact, marked });
  }

  // The partition's columns, with each node's part and its cluster's term after the cluster.
  columns({ partition, cluster, parts, partOf }) {
    const [name, own, ...rest] = partition.columns;
    const part = (row) => (partOf.has(row) ? `${cluster}.${partOf.get(row)}` : null);
    const term = (cluster) => partition.titles[cluster] || null;
    return [
      name,
      own,
      ...(parts.length ? [{ title: "part", values: this.nodes.rows.map(part) }] : []),
      ...(partition.titles ? [{ title: "cluster's term", values: partition.clusters.map(term) }] : []),
      ...rest,
    ];
  }

  listClusters(partition) {
    const clusters = [...partition.members.keys()].map((cluster) =>
      cluster === null ? ["In no cluster", "none"] : [`Cluster ${partition.labelOf(cluster)}`, cluster],
    );
    setOptions(byId("cluster-filter"), [["All clusters", ""], ...clusters], "");
  }

  // Sets the filter's controls from the state. Returns its test of a row, and words for it.
  attributeFilter() {
    const column = this.nodes.attributes[state.attribute];
    byId("attribute").value = column ? state.attribute : "";
    if (column && column !== this.filtered) this.listValues(column);
    this.filtered = column;
    byId("value").hidden = !column || this.byRange;
    byId("range").hidden = !column || !this.byRange;
    for (const id of ["value", "from", "to"]) if (byId(id).value !== state[id]) byId(id).value = state[id];
    const { value, from, to } = state;
    if (!column || !(this.byRange ? from + to : value)) return [() => true];
    const has = (test) => (row) => column.values[row] !== null && test(column.values[row]);
    if (!this.byRange) return [has((cell) => partsOf(cell).includes(value)), `${column.title} is ${value}`];
    const within = (cell) => cell >= Number(from || -Infinity) && cell <= Number(to || Infinity);
    return [has(within), [column.title, from && `from ${from}`, to && `up to ${to}`].filter(Boolean).join(" ")];
  }

  listValues(column) {
    const values = column.values.flatMap((cell) => (cell === null ? [] : partsOf(cell))).filter(Boolean);
    const counts = [...groupedBy(values, String)].map(([value, same]) => [value, same.length]);
    this.byRange = Boolean(column.numeric) && counts.length > LISTED_NUMBERS;
    const commonest = counts.sort((a, b) => b[1] - a[1]).slice(0, MOST_OPTIONS);
    commonest.sort((a, b) => collator.compare(a[0], b[0]));
    const entries = commonest.map(([value, count]) => [`${value} (${grouped(count)})`, value]);
    setOptions(byId("value"), [["Any value", ""], ...entries], "");
  }
}
