// Names and attributes reach the page only as text nodes, so none is ever read as markup.

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const grouped = (count) => wholeNumbers.format(count);
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const NOUN = document.body.dataset.noun;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (onclick, ...content) => element("button", { type: "button", onclick }, ...content);
const link = (...parts) => Object.assign(button(...parts), { className: "link" });

function swatch(color) {
  const dot = element("span", { className: "swatch" });
  dot.style.background = color;
  return dot;
}

function once(make) {
  let made;
  return () => (made ??= make());
}

// The items for each key, in their order.
function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.get(key)?.push(item) ?? groups.set(key, [item]);
  }
  return groups;
}

function unpack(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function save(blob, name) {
  element("a", { href: URL.createObjectURL(blob), download: name }).click();
}

// Letters whose stroke or ligature Unicode does not count as an accent.
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe" };

function folded(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(/\p{Mn}/gu, "");
  return bare.replace(/[øłđıßæœ]/g, (letter) => PLAIN_LETTERS[letter]);
}
