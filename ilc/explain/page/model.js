// The program's data, as a tree of groups and parts. ilc/explain/page.c says how it is stored.

async function inflate(encoded) {
  const text = atob(encoded), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++)
    bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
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

function buildModel([storedRows, { program, groups: storedGroups, words }]) {
  const root = newGroup(program, null, 0);
  const groups = [];
  for (const [name, parent] of storedGroups)
    groups.push(newGroup(name, groups[parent] ?? root, hueWithin(groups[parent] ?? root)));
  const rows = [];
  for (const [name, kind, group, own, retained, source, condition, reason, line] of storedRows) {
    const parent = groups[group] ?? null;
    const row = { name, kind: words[kind], parent, hue: parent?.hue, own, retained, source: rows[source] ?? null,
      condition: rows[condition] ?? null, reason: words[reason], line: words[line] };
    rows.push(row);
    parent?.children.push(row);
    for (let holder = parent; holder; holder = holder.parent) {
      holder.own += own;
      holder.first ??= row;
    }
  }
  const items = groups.concat(rows.filter((row) => row.parent)).sort(largestFirst);
  return { root, items, lastSearch: { text: "", found: items } };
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
