// A table that can be sorted, paged, shown whole and saved, and that always says how much it shows.

// A browser takes seconds to lay out more than this, and a printer a pad of paper.
const MOST_SHOWN = 25_000;
const MOST_PRINTED = 500;
const LONG_CELL = 40;
const CROWDED_COLUMNS = 12;
const collator = new Intl.Collator("en", { numeric: true });

// Empty cells go last in either direction.
function comparing(values, direction = 1) {
  return (a, b) => {
    const [x, y] = [values[a], values[b]];
    if (x === null || y === null) return (x === null) - (y === null);
    return direction * (typeof x === "string" ? collator.compare(x, y) : x - y);
  };
}

function formatted(column, value) {
  if (value === null || !column.numeric || column.attribute) return String(value ?? "");
  if (column.decimals) return value.toFixed(column.decimals);
  if (column.digits) return value < 1e-3 ? value.toExponential(column.digits - 1) : value.toPrecision(column.digits);
  return value >= 1e3 && value < 1e12 ? grouped(value) : String(Number(value.toPrecision(4)));
}

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  // A spreadsheet would run such a text as a formula. graphspec drops the apostrophe as it reads.
  const isFormula = /^'*([\t\r]|\s*[=+\-@])/.test(value) && Number.isNaN(Number(value));
  return `"${isFormula ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

class DataTable {
  static printing = false;
  sortedBy = null;
  direction = 1;
  first = 0;
  whole = false;

  // `content(column, row)` may give a cell something other than its text.
  constructor(holder, pageRows, content) {
    Object.assign(this, { holder, pageRows, content });
    this.count = element("span", { className: "count", role: "status" });
    this.previous = button(() => this.turn(-1), "Previous");
    this.next = button(() => this.turn(1), "Next");
    this.showAll = button(() => this.toggleWhole());
    this.head = element("tr");
    this.body = element("tbody");
    const saving = button(() => this.save(), "Save as CSV");
    const bar = [this.count, this.previous, this.next, this.showAll, saving];
    const table = element("table", {}, element("thead", {}, this.head), this.body);
    holder.append(element("p", { className: "controls bar" }, ...bar));
    holder.append(element("div", { className: "wide" }, table));
  }

  // `remarks` say how these rows were picked, `name` is the file's, and `pinned` rows come first.
  show({ columns, rows, remarks, name, pinned = new Set(), marked = () => false }) {
    const titles = (some) => JSON.stringify(some?.map((column) => column.title));
    // The header is kept where it can be, and with it the keyboard's focus.
    if (titles(columns) !== titles(this.columns)) {
      this.head.replaceChildren(...columns.map((column) => this.headerCell(column)));
    }
    if (rows.length !== this.picked?.length || rows[0] !== this.picked[0]) this.first = 0;
    Object.assign(this, { columns, picked: rows, remarks, name, pinned, marked });
    this.holder.classList.toggle("crowded", columns.length > CROWDED_COLUMNS);
    this.sort();
  }

  headerCell({ title, numeric }) {
    const sorting = button(() => {
      this.direction = this.sortedBy === title ? -this.direction : 1;
      Object.assign(this, { sortedBy: title, first: 0 });
      this.sort();
    }, title);
    return element("th", { scope: "col", className: numeric ? "" : "text" }, sorting);
  }

  sort() {
    const sorted = this.columns.findIndex((column) => column.title === this.sortedBy);
    this.rows = [...this.picked];
    if (sorted >= 0) this.rows.sort(comparing(this.columns[sorted].values, this.direction));
    else if (this.pinned.size) this.rows.sort((a, b) => this.pinned.has(b) - this.pinned.has(a));
    const order = this.direction > 0 ? "ascending" : "descending";
    all("th", this.head).forEach((cell, at) => (cell.ariaSort = at === sorted ? order : null));
    this.draw();
  }

  get pageLength() {
    return this.whole ? MOST_SHOWN : this.pageRows;
  }

  turn(pages) {
    this.first += pages * this.pageLength;
    this.draw();
    // A button that is disabled would drop the focus.
    const [pressed, other] = pages > 0 ? [this.next, this.previous] : [this.previous, this.next];
    if (pressed.disabled) other.focus();
  }

  toggleWhole() {
    Object.assign(this, { whole: !this.whole, first: 0 });
    this.draw();
  }

  draw() {
    const total = this.rows.length;
    const printsAll = DataTable.printing && total <= MOST_PRINTED;
    const first = printsAll ? 0 : this.first;
    const page = printsAll ? this.rows : this.rows.slice(first, first + this.pageLength);
    const lines = document.createDocumentFragment();
    for (const row of page) {
      const cells = this.columns.map((column) => this.bodyCell(column, row));
      lines.append(element("tr", { className: this.marked(row) ? "shown" : "" }, ...cells));
    }
    this.body.replaceChildren(lines);
    const span = `Rows ${grouped(first + 1)} to ${grouped(first + page.length)} of ${grouped(total)}`;
    const shown = page.length < total ? span : total ? counted(total, "row") : "No rows";
    this.count.textContent = [shown, ...this.remarks].filter(Boolean).join("; ");
    this.previous.disabled = first === 0;
    this.next.disabled = first + page.length >= total;
    this.previous.hidden = this.next.hidden = page.length === total;
    this.showAll.hidden = total <= this.pageRows;
    const more = total > MOST_SHOWN ? `Show ${grouped(MOST_SHOWN)}` : "Show all";
    this.showAll.textContent = this.whole ? "Show fewer" : more;
  }

  bodyCell(column, row) {
    const text = formatted(column, column.values[row]);
    const className = column.numeric ? "" : text.length > LONG_CELL ? "text long" : "text";
    return element("td", { className }, this.content(column, row) ?? text);
  }

  save() {
    const line = (cells) => `${cells.map(csvCell).join(",")}\r\n`;
    const header = line(this.columns.map((column) => column.title));
    const lines = this.rows.map((row) => line(this.columns.map((column) => column.values[row])));
    // Without the byte-order mark, Excel garbles accents.
    save(new Blob(["\ufeff", header, lines.join("")], { type: "text/csv" }), `${this.name}.csv`);
  }
}
