// The view of one method: its locals and intervals on each side, its listings, and its metrics.
const chunks = new Map();

/** Each chunk's script calls this. */
function receiveChunk(index, packed) {
  chunks.set(index, packed);
}

async function detailOf(method) {
  const index = data.starts.findLastIndex(start => start <= method.index);
  if (!chunks.has(index)) {
    const script = html("script", { src: `methods/${index}.js` });
    await new Promise((resolve, reject) => {
      script.onload = resolve;
      script.onerror = () => reject(new Error(`methods/${index}.js is missing. Keep the folder "methods" beside this page.`));
      document.head.append(script);
    });
  }
  const bytes = Uint8Array.from(atob(chunks.get(index)), letter => letter.charCodeAt(0));
  const details = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"))).json();
  return details[method.index - data.starts[index]];
}

function localsSection(side, title) {
  if (side.locals.length === 0) {
    return html("section", {}, html("h2", {}, title), html("p", { class: "note" }, "No locals are known on this side."));
  }
  const row = local => html("tr", {},
    html("td", { class: "name" }, local.name), html("td", {}, local.type_name),
    html("td", {}, local.placement, local.handlers.length > 0 && html("div", { class: "detail" }, `live into ${local.handlers.join(", ")}`)),
    numberCell(formatted(local.weighted_stack_ops)));
  return html("section", { class: "locals" }, html("h2", {}, title), picture(side),
    tableOf(["local", "type", "place and reason", "weighted stack ops"], side.locals.map(row)));
}

function listingsSection(rows) {
  const cell = (line, mark) => {
    const comment = line.indexOf(";"), code = comment < 0 ? line : line.slice(0, comment);
    return html("td", { class: line ? mark : "" }, code, comment >= 0 && html("span", { class: "comment" }, line.slice(comment)));
  };
  // The table of locals stands above.
  const isCode = line => !line.startsWith(";  ") && !line.startsWith("; Final local");
  const lines = rows.map(([base, mark, diff]) => [mark, ...[base, mark === " " ? base : diff].map(line => isCode(line) ? line : "")]);
  const table = tableOf(["base", "diff"], lines.filter(([, base, diff]) => base || diff).map(([mark, base, diff]) =>
    html("tr", {}, cell(base, mark === " " ? "" : "removed"), cell(diff, mark === " " ? "" : "added"))));
  table.id = "asm";
  return html("section", {}, table);
}

async function showMethod(method) {
  const view = byId("method"), hash = location.hash;
  view.replaceChildren(
    html("p", {}, html("a", { href: "#" }, "← All methods")),
    html("h2", { class: "name" }, `${method.assembly}!${method.name}`),
    html("p", { class: "note" }, method.why));
  const metrics = data.metrics.map((key, column) =>
    html("tr", {}, html("td", {}, key), comparisonCells(method.base[column], method.diff[column])));
  try {
    const { rows, sides } = await detailOf(method);
    if (location.hash !== hash) return;
    view.append(
      html("div", { class: "columns" }, sides.map((side, index) => localsSection(side, `${["base", "diff"][index]}: ${data.summary.titles[index]}`))),
      listingsSection(rows));
  } catch (error) {
    view.append(html("p", { class: "worse", role: "alert" }, error.message));
  }
  view.append(html("div", { class: "columns" }, html("section", {}, tableOf(["", "base", "diff", "change", ""], metrics))));
}
