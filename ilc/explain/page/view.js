// The list, the details, and what the mouse and the keys do. Names only ever enter the page as text.

const ROWS_AT_ONCE = 100;
const byId = (id) => document.getElementById(id);
const list = byId("list"), search = byId("search"), treemap = new Treemap(byId("treemap"));
const view = { model: null, group: null, items: [], chosen: null };

const digits = (number) => number.toLocaleString("en-US");

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function button(text, action) {
  return Object.assign(element("button", text), { onclick: action });
}

// ---- The details

function describeStep(row, numbers) {
  const causes = [row.source, row.condition].filter(Boolean).map((cause) => numbers.get(cause));
  const isPlain = causes.length < 2 && (causes[0] ?? 0) === numbers.get(row) - 1;
  const from = isPlain || !causes.length ? "" : ` (from ${causes.join(" and ")})`;
  const name = row.parent ? button(row.name, () => reveal(row)) : row.name;
  const step = element("li", element("small", `${row.reason}${from}: `), name, element("small", row.line && ` at ${row.line}`));
  return Object.assign(step, { className: row.isYours ? "yours" : "" });
}

function showDetails(item) {
  const share = `${(100 * item.own / view.model.root.own).toFixed(1)}% of the file`;
  const facts = item.children ? `${digits(item.own)} bytes, ${share}. Of all in it, this is nearest to the root:`
    : `${item.kind}, ${digits(item.own)} bytes. Without it, ${digits(item.retained)} bytes would go.`;
  const last = item.first ?? item, chain = chainOf(last);
  const numbers = new Map(chain.map((row, index) => [row, index + 1]));
  const steps = last.reason ? element("ol", ...chain.map((row) => describeStep(row, numbers)))
    : element("p", "It is no node of the dependency graph: the compiler or the linker adds it.");
  byId("details").replaceChildren(element("h2", item.name), element("p", facts), steps);
}

// ---- The list

function addRows(count) {
  for (const item of view.items.slice(list.children.length, count)) {
    const name = search.value.trim() ? nameInSearch(item) : shortName(item);
    const row = element("div", element("span", digits(item.own)), element("span", item.children ? "" : digits(item.retained)),
      element("span", item.children ? `${name} ›` : name));
    Object.assign(row, { id: `row-${list.children.length}`, className: "row", role: "option", title: item.name,
      onclick: () => choose(item), ondblclick: () => enter(item) });
    list.append(row);
  }
}

function showList(items, title) {
  view.items = items;
  byId("list-title").textContent = title;
  list.replaceChildren();
  list.scrollTop = 0;
  addRows(ROWS_AT_ONCE);
}

// The row of the item, or of the group around it.
function indexInList(item) {
  const index = view.items.indexOf(item);
  return index < 0 && item?.parent ? indexInList(item.parent) : index;
}

function choose(item) {
  view.chosen = item;
  const index = indexInList(item);
  if (index < list.children.length + 20 * ROWS_AT_ONCE)
    addRows(index + 1);
  const row = list.children[index];
  list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  list.setAttribute("aria-activedescendant", row?.id ?? "");
  row?.setAttribute("aria-selected", "true");
  row?.scrollIntoView({ block: "nearest" });
  treemap.outline(item);
  if (item)
    showDetails(item);
  else
    byId("details").replaceChildren();
}

// ---- Zooming and searching

function zoom(group, chosen) {
  view.group = group;
  search.value = "";
  const trail = [];
  for (let level = group; level; level = level.parent)
    trail.unshift(button(level.name, () => zoom(level)));
  byId("trail").replaceChildren(...trail);
  treemap.show(group);
  showList(childrenOf(group), `${digits(group.children.length)} in ${group.name}`);
  choose(chosen ?? view.items[0]);
  list.focus();
}

const reveal = (item) => zoom(item.parent, item);
const enter = (item) => item.children ? zoom(item) : reveal(item);

function leave() {
  if (search.value)
    zoom(view.group);
  else if (view.group.parent)
    reveal(view.group);
}

function showSearch() {
  if (search.value.trim()) {
    const found = findItems(view.model, search.value);
    showList(found, `${digits(found.length)} found`);
  } else {
    showList(childrenOf(view.group), `${digits(view.group.children.length)} in ${view.group.name}`);
  }
  choose(view.items[0]);
}

function move(steps) {
  const last = Math.min(view.items.length, list.children.length + ROWS_AT_ONCE) - 1;
  choose(view.items[Math.max(0, Math.min(last, indexInList(view.chosen) + steps))]);
}

// ---- Input

const searchKeys = {
  ArrowDown: () => move(1), ArrowUp: () => move(-1), PageDown: () => move(15), PageUp: () => move(-15),
  Enter: () => view.chosen && enter(view.chosen), Escape: leave,
};
const listKeys = {
  ...searchKeys, Home: () => move(-Infinity), End: () => move(Infinity),
  ArrowRight: searchKeys.Enter, ArrowLeft: leave, Backspace: leave,
};

function pressKey(event) {
  const keys = event.target === search ? searchKeys : [list, document.body].includes(event.target) ? listKeys : {};
  const action = event.key === "/" && event.target !== search ? () => search.focus() : keys[event.key];
  if (action && !event.ctrlKey && !event.altKey && !event.metaKey) {
    event.preventDefault();
    action();
  }
}

// A double click goes one level down, toward what is under the pointer.
function zoomToward(item) {
  let child = item;
  while (child && child.parent !== view.group)
    child = child.parent;
  if (child?.children)
    zoom(child, child === item ? null : item);
}

function listen() {
  const { canvas } = treemap;
  document.onkeydown = pressKey;
  search.oninput = showSearch;
  list.onscroll = () => {
    if (list.scrollTop + 2 * list.clientHeight > list.scrollHeight)
      addRows(list.children.length + ROWS_AT_ONCE);
  };
  canvas.onclick = (event) => choose(treemap.itemAt(event) ?? view.chosen);
  canvas.ondblclick = (event) => zoomToward(treemap.itemAt(event));
  canvas.onmousemove = (event) => {
    const item = treemap.itemAt(event);
    canvas.title = item ? `${item.name}\n${digits(item.own)} bytes` : "Parts too small to draw";
  };
  new ResizeObserver(() => {
    treemap.show(view.group);
    treemap.outline(view.chosen);
  }).observe(canvas);
}

const stored = [inflate(byId("data").textContent).json(), inflate(byId("names").textContent).arrayBuffer()];
const loaded = Promise.all(stored).then(([data, names]) => {
  const { root } = view.model = buildModel(data, names);
  document.title = byId("title").textContent = `${root.name}: ${digits(root.own)} bytes`;
  zoom(root);
  listen();
  requestAnimationFrame(() => setTimeout(prepareSearch, 0, view.model));
});
loaded.catch((error) => byId("title").textContent = `This report cannot be read: ${error.message}`);
