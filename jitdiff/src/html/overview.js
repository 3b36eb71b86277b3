// The first view: the verdict, the distribution, and the table of methods.
const ROWS_AT_A_TIME = 100;
/** The bins of the chart, by their upper bounds in percent. */
const BOUNDS = [-75, -50, -25, -10, 0, 10, 25, 50, 100, Infinity];

const state = { column: data.metrics.indexOf(data.metric), sort: "change", isAscending: true, bin: null, matches: [] };

const changeOf = method => method.diff[state.column] - method.base[state.column];
const relativeChangeOf = method => relativeChange(method.base[state.column], method.diff[state.column]);
const binOf = method => changeOf(method) === 0 ? null : BOUNDS.findIndex(bound => 100 * relativeChangeOf(method) <= bound);

const SORT_KEYS = {
  "method": method => method.name,
  "assembly": method => method.assembly,
  "clauses": method => method.clauses,
  "base": method => method.base[state.column],
  "diff": method => method.diff[state.column],
  "change": changeOf,
  "%": relativeChangeOf,
};

function drawChart() {
  const counts = BOUNDS.map(() => 0);
  for (const method of methods) if (changeOf(method) !== 0) counts[binOf(method)]++;
  const step = 68, floor = 190, most = Math.max(1, ...counts);
  const bars = counts.map((count, bin) => {
    const height = count === 0 ? 0 : Math.max(2, (floor - 22) * count / most), x = 20 + bin * step;
    const isMuted = state.bin !== null && state.bin !== bin;
    const bar = svg("g", { class: `bar ${BOUNDS[bin] <= 0 ? "better" : "worse"}${isMuted ? " muted" : ""}`, tabindex: 0, role: "button" },
      svg("title", {}, `${formatted(count)} methods. Click to list only these.`),
      svg("rect", { x, y: 0, width: step, height: floor, class: "target" }),
      svg("rect", { x: x + 3, y: floor - height, width: step - 6, height, rx: 2, class: "fill" }),
      svg("text", { x: x + step / 2, y: floor - height - 5, "text-anchor": "middle" }, formatted(count)));
    bar.onclick = () => {
      state.bin = state.bin === bin ? null : bin;
      drawChart();
      listMethods();
    };
    bar.onkeydown = event => event.key === "Enter" && bar.onclick();
    return bar;
  });
  const ticks = [-100, ...BOUNDS].map((bound, index) => svg("text", { x: 20 + index * step, y: floor + 16, "text-anchor": "middle" },
    bound === Infinity ? "more" : `${bound > 0 ? "+" : ""}${bound}%`));
  const sides = [["better", 2.5], ["worse", 7.5]].map(([text, bin]) => svg("text", { x: 20 + bin * step, y: floor + 34, "text-anchor": "middle" }, text));
  byId("chart-title").textContent = `Methods by their change in ${data.metrics[state.column]}`;
  byId("chart").replaceChildren(svg("svg", { viewBox: `0 0 720 ${floor + 40}` },
    svg("line", { x1: 20, x2: 700, y1: floor, y2: floor, class: "rule" }), bars, ticks, sides));
}

function listMethods() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(word => word);
  const onlyChanged = byId("only-changed").checked, onlyHandlers = byId("only-handlers").checked;
  const hasWords = method => words.every(word => (method.searched ??= `${method.assembly}!${method.name}`.toLowerCase()).includes(word));
  const matches = methods.filter(method => (state.bin === null || binOf(method) === state.bin) && (!onlyHandlers || method.clauses > 0) && hasWords(method));
  const listed = matches.filter(method => !onlyChanged || method.hasChanged), hidden = matches.length - listed.length;
  const sign = state.isAscending ? 1 : -1;
  state.matches = listed.map(method => [SORT_KEYS[state.sort](method), method]).sort(([a], [b]) => a < b ? -sign : a > b ? sign : 0);

  byId("matches").value = `${formatted(listed.length)} of ${formatted(methods.length)}` + (words.length && hidden ? `, and ${formatted(hidden)} unchanged` : "");
  for (const heading of document.querySelectorAll("#methods th")) {
    heading.ariaSort = heading.textContent !== state.sort ? null : state.isAscending ? "ascending" : "descending";
  }
  document.querySelector("#methods tbody").replaceChildren();
  byId("method-list").scrollTop = 0;
  addRows();
}

/** Only what has been scrolled to is in the document. */
function addRows() {
  const body = document.querySelector("#methods tbody");
  body.append(...state.matches.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME).map(([, method]) => html("tr", {},
    html("td", { class: "name" }, html("a", { href: `#method-${method.index}`, title: method.why }, method.name)),
    html("td", { class: "name" }, method.assembly),
    numberCell(formatted(method.clauses)),
    comparisonCells(method.base[state.column], method.diff[state.column]))));
}

function sortHeading(name, column) {
  const button = html("button", { type: "button" }, name);
  button.onclick = () => {
    state.isAscending = state.sort === name ? !state.isAscending : !["clauses", "base", "diff"].includes(name);
    state.sort = name;
    listMethods();
  };
  return html("th", { class: column < 2 ? "" : "number" }, button);
}

function route() {
  const method = methods[location.hash.match(/^#method-(\d+)$/)?.[1]];
  byId("overview").hidden = Boolean(method);
  byId("method").hidden = !method;
  if (method) {
    scrollTo(0, 0);
    showMethod(method);
  }
}

function start() {
  const { titles, counts, verdicts, totals, rankings, skipped, alarms } = data.summary;
  const section = table => html("section", {}, summaryTable(table));
  [byId("base-title").textContent, byId("diff-title").textContent] = titles;
  byId("counts").textContent = counts;
  byId("alarms").append(...alarms.map(section));
  byId("verdicts").append(...verdicts.map(({ text, tone }) => html("p", { class: tone }, text)));
  byId("main-totals").append(...totals.slice(0, 1).flatMap(summaryTable));
  byId("other-tables").append(...[...totals.slice(1), ...rankings, ...skipped].map(section));
  document.querySelector("#methods thead tr").append(...Object.keys(SORT_KEYS).map(sortHeading));

  byId("metric").append(...data.metrics.map(key => html("option", {}, key)));
  byId("metric").selectedIndex = state.column;
  byId("only-changed").checked = methods.some(method => method.hasChanged);
  byId("filters").onsubmit = event => event.preventDefault();
  byId("filters").oninput = () => {
    if (state.column !== byId("metric").selectedIndex) {
      [state.column, state.bin] = [byId("metric").selectedIndex, null];
      drawChart();
    }
    listMethods();
  };
  byId("method-list").onscroll = ({ target }) => target.scrollHeight - target.scrollTop < 2 * target.clientHeight && addRows();
  onhashchange = route;
  drawChart();
  listMethods();
  route();
}
