// The program's data, as a tree of groups and parts. ilc/explain/page.c says how it is stored.

function inflate(encoded) {
  const text = atob(encoded), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++)
    bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

// The first picture needs few names, so the rest are cut from their lines only when a search needs them.
class Names {
  constructor(buffer, count) {
    this.bytes = new Uint8Array(buffer);
    this.decoder = new TextDecoder();
    this.starts = new Uint32Array(count + 1);
    for (let i = 0; i < count; i++)
      this.starts[i + 1] = this.bytes.indexOf(10, this.starts[i]) + 1;
  }

  at(index) {
    return this.all?.[index] ?? this.decoder.decode(this.bytes.subarray(this.starts[index], this.starts[index + 1] - 1));
  }

  decodeAll() {
    this.all ??= this.decoder.decode(this.bytes).split("\n");
  }
}

// A group's `first` is the part in it that is nearest to the root.
function newGroup(name, parent, hue) {
  const group = { name, parent, hue, own: 0, children: [], isSorted: false, first: null };
  parent?.children.push(group);
  return group;
}

// Assemblies lie far apart on the colour wheel, and an assembly's namespaces near it.
function hueWithin({ parent, hue, children }) {
  if (!parent)
    return 210 + 137.5 * children.length;
  return parent.parent ? hue : hue + 14 * (children.length % 5 - 2);
}

// A row is only its index and what the treemap needs. The rest of it stays among the numbers.
const COLUMNS = ["kind", "group", "own", "retained", "source", "condition", "reason", "line", "isYours"];

function rowClass(numbers, words, names, rows) {
  const cell = (row, column) => numbers[row.index * COLUMNS.length + COLUMNS.indexOf(column)];
  return class {
    constructor(index, groups) {
      this.index = index;
      this.parent = groups[cell(this, "group")] ?? null;
      this.own = cell(this, "own");
      this.retained = cell(this, "retained");
    }
    get name() { return names.at(this.index); }
    get hue() { return this.parent.hue; }
    get kind() { return words[cell(this, "kind")]; }
    get source() { return rows[cell(this, "source")] ?? null; }
    get condition() { return rows[cell(this, "condition")] ?? null; }
    get reason() { return words[cell(this, "reason")]; }
    get line() { return words[cell(this, "line")]; }
    get isYours() { return cell(this, "isYours") === 1; }
  };
}

function buildModel([numbers, { program, groups: storedGroups, words }], nameBuffer) {
  const root = newGroup(program, null, 0), count = numbers.length / COLUMNS.length;
  const groups = [], rows = [], names = new Names(nameBuffer, count), Row = rowClass(numbers, words, names, rows);
  for (const [name, parent] of storedGroups)
    groups.push(newGroup(name, groups[parent] ?? root, hueWithin(groups[parent] ?? root)));
  for (let index = 0; index < count; index++) {
    const row = new Row(index, groups);
    rows.push(row);
    row.parent?.children.push(row);
    for (let holder = row.parent; holder; holder = holder.parent) {
      holder.own += row.own;
      holder.first ??= row;
    }
  }
  return { root, groups, rows, names, items: null, lastSearch: null };
}

// What a search needs. The page does this once it has shown its first picture.
function prepareSearch(model) {
  model.names.decodeAll();
  model.items ??= model.groups.concat(model.rows.filter((row) => row.parent)).sort(largestFirst);
  model.lastSearch ??= { text: "", found: model.items };
}

const largestFirst = (one, other) => other.own - one.own || (other.retained ?? 0) - (one.retained ?? 0);

function childrenOf(group) {
  if (!group.isSorted)
    group.children.sort(largestFirst);
  group.isSorted = true;
  return group.children;
}

// The name without that of the group around it.
function shortName(item) {
  const { name, parent } = item;
  if (!parent?.parent)
    return name;
  for (const prefix of [parent.name, parent.parent.name])
    if (name.startsWith(prefix + "."))
      return name.slice(prefix.length + 1);
  return name;
}

// The name without its namespace, wherever that occurs in it.
function nameInSearch(item) {
  const type = item.children ? item : item.parent;
  return type.parent.parent?.parent ? item.name.replaceAll(`${type.parent.name}.`, "") : item.name;
}

// The groups and parts whose names hold every word of the text, in any case. More text can only find fewer.
function findItems(model, text) {
  prepareSearch(model);
  const patterns = text.trim().split(/\s+/).map((word) => new RegExp(word.replace(/[^\w]/g, "\\$&"), "i"));
  const candidates = text.startsWith(model.lastSearch.text) ? model.lastSearch.found : model.items;
  const found = candidates.filter(({ name }) => patterns.every((pattern) => pattern.test(name)));
  model.lastSearch = { text, found };
  return found;
}

// The rows that lead to this one, causes before their effects.
function chainOf(row) {
  const chain = new Set();
  for (const waiting = [row]; waiting.length;) {
    const { source, condition } = waiting.at(-1);
    const cause = [source, condition].find((other) => other && !chain.has(other));
    if (cause)
      waiting.push(cause);
    else
      chain.add(waiting.pop());
  }
  return [...chain];
}
