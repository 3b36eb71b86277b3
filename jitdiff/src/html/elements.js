// The data, and what every view builds its elements with. Strings only ever become text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const methods = data.methods.map(([assembly, name, clauses, base, diff, why], index) =>
  ({ index, assembly: data.assemblies[assembly], name, clauses, base, diff: diff ?? base, hasChanged: diff !== null, why }));

const byId = id => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const numberFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const formatted = value => numberFormat.format(value);
const toneOf = change => change < 0 ? "better" : change > 0 ? "worse" : "plain";

/** The change as a fraction of the base, which is infinite for a rise from nothing. */
const relativeChange = (base, diff) => diff === base ? 0 : (diff - base) / base;

function numberCell(text, change = 0) {
  return html("td", { class: `number ${toneOf(change)}` }, text);
}

/** The base, the diff, and the change in absolute and in relative terms. */
function comparisonCells(base, diff) {
  const change = diff - base, sign = change > 0 ? "+" : "";
  const percent = base === 0 && change > 0 ? "new" : `${sign}${(100 * relativeChange(base, diff)).toFixed(1)}%`;
  return [numberCell(formatted(base)), numberCell(formatted(diff)), numberCell(sign + formatted(change), change), numberCell(percent, change)];
}

function tableOf(header, rows) {
  const kinds = [...rows[0]?.children ?? []].map(cell => cell.classList.contains("number") ? "number" : "");
  const head = html("tr", {}, header.map((name, column) => html("th", { class: kinds[column] ?? "" }, name)));
  return html("table", {}, html("thead", {}, head), html("tbody", {}, rows));
}

/** The heading and the table for a table of the summary. */
function summaryTable({ title, header, rows }) {
  const row = ({ cells, detail }) => html("tr", {}, cells.map(({ text, kind, tone }) =>
    html("td", { class: `${kind} ${tone}` }, text, kind === "name" && detail && html("div", { class: "detail" }, detail))));
  return [html("h2", {}, title), tableOf(header, rows.map(row))];
}
