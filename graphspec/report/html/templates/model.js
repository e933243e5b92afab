// The page's data: the nodes with their edges, and the partition for each k.

const UNASSIGNED_COLOR = "#bdbdbd";
// The parts of an attribute's value such as "A;B".
const partsOf = (value) => String(value).split(/[;|]/).map((part) => part.trim());
const named = (columns, name) => columns.find((column) => column.name === name);

class Nodes {
  constructor(data, edges) {
    Object.assign(this, data);
    this.names = data.columns[0].values;
    this.rows = [...this.names.keys()];
    this.attributes = data.columns.filter((column) => column.attribute);
    const summed = (steps = [], sum = 0) => Int32Array.from(steps, (step) => (sum += step));
    this.sources = summed(edges?.sourceSteps);
    this.targets = summed(edges?.targetSteps);
    this.weights = edges?.weights;
    this.isSigned = this.weights?.some((weight) => weight < 0);
    this.hasAllEdges = edges?.total === this.sources.length;
  }

  foldedNames = once(() => this.names.map(folded));
  rowsByName = once(() => groupedBy(this.rows, (row) => this.foldedNames()[row]));
  texts = once(() =>
    this.foldedNames().map((name, row) => {
      const values = this.attributes.map((column) => column.values[row] ?? "");
      return `${name}\n${folded(values.join("\n"))}`;
    }),
  );

  // A node's neighbours with the edges' weights, the heaviest first.
  linksOf(row) {
    const links = [];
    this.sources.forEach((source, edge) => {
      const target = this.targets[edge];
      if (source === row || target === row) {
        links.push({ row: source + target - row, weight: this.weights?.[edge] });
      }
    });
    return links.sort((a, b) => (b.weight ?? 0) - (a.weight ?? 0));
  }

  // One text is looked for in names and attributes. Failing that it is a list, and there a node's
  // whole name stands for that node alone: "7, 8" is not also 17 and 80.
  search(query) {
    const found = { rows: new Set(), exact: new Set(), missing: [] };
    const look = (text, separators, isListed) => {
      const wanted = folded(text.trim());
      if (!wanted) return;
      const exact = this.rowsByName().get(wanted) ?? [];
      const holds = (row) => this.texts()[row].includes(wanted);
      const rows = isListed && exact.length ? exact : this.rows.filter(holds);
      for (const row of exact) found.exact.add(row);
      for (const row of rows) found.rows.add(row);
      if (rows.length) return;
      if (!separators.length) found.missing.push(text.trim());
      else for (const piece of text.split(separators[0])) look(piece, separators.slice(1), true);
    };
    look(query, [/[,;]/, /\s+/], false);
    return found;
  }
}

class Partition {
  // `tables` holds the page's tables for this k, each with its `kind` and its `data`.
  constructor(k, nodes, map, tables) {
    Object.assign(this, map, { k, nodes, tables });
    const atK = (column) => (column.byK ? { ...column, values: column.byK[k] } : column);
    this.columns = nodes.columns.map(atK).filter((column) => column.values);
    this.clusters = named(this.columns, "cluster").values;
    const [byCluster, byRank] = [this.clusters, named(this.columns, "rank").values].map((values) => comparing(values));
    this.byRank = [...nodes.rows].sort((a, b) => byCluster(a, b) || byRank(a, b));
    this.members = groupedBy(this.byRank, (row) => this.clusters[row]);
    this.measures = tables.find((table) => table.kind === "clusters").data.columns;
    this.titles = named(this.measures, "best term")?.values;
    this.finer = nodes.finer[k];
  }

  static async load(k, nodes) {
    const own = (selector) => all(`.view[data-k="${k}"] ${selector}`);
    const tables = own("[data-table]").map(async (holder) => {
      return { holder, kind: holder.dataset.table, data: await unpack(holder.dataset.packed) };
    });
    return new Partition(k, nodes, await unpack(own("[data-map]")[0].dataset.map), await Promise.all(tables));
  }

  colorOf(cluster) {
    return cluster === null ? UNASSIGNED_COLOR : this.palette[this.shades[cluster]];
  }

  // Such as "3 ribosome".
  labelOf(cluster, most = 40) {
    return `${cluster} ${shortened(this.titles?.[cluster] ?? "", most)}`.trim();
  }

  measure(name, cluster) {
    const column = named(this.measures, name);
    return formatted(column, column.values[cluster] ?? null);
  }

  // The finer levels that split this cluster further, each as its parts from the largest down.
  levelsOf(cluster) {
    const levels = [];
    for (const labels of this.finer) {
      const groups = groupedBy(this.members.get(cluster) ?? [], (row) => labels[row]);
      groups.delete(-1);
      const parts = [...groups.values()].sort((a, b) => b.length - a.length);
      if (parts.length > (levels.at(-1)?.length ?? 1)) levels.push(parts);
    }
    return levels;
  }
}
