// A method's intervals against its EH regions and loops. The code runs from left to right.
const PICTURE = { width: 720, labels: 110, row: 22, mostLocals: 40 };

/** Puts each region in the first lane that has room for it. Trys and funclets come above loops and stubs. */
function lanesOf(regions) {
  const groups = [["try", "funclet"], ["loop", "stubs"]].map(kinds => regions.filter(({ kind }) => kinds.includes(kind)));
  return groups.flatMap(group => {
    const lanes = [];
    for (const region of group.sort((a, b) => a.code.start - b.code.start || b.code.end - a.code.end)) {
      const lane = lanes.find(lane => lane.at(-1).code.end <= region.code.start);
      lane ? lane.push(region) : lanes.push([region]);
    }
    return lanes;
  });
}

function picture({ bytes, locals, regions }) {
  const { width, labels, row, mostLocals } = PICTURE;
  const dearest = new Set(locals.toSorted((a, b) => b.weighted_stack_ops - a.weighted_stack_ops).slice(0, mostLocals));
  const shown = locals.filter(local => dearest.has(local)), lanes = lanesOf(regions);
  const bottom = (lanes.length + shown.length) * row;
  const x = offset => labels + (width - labels - 4) * offset / bytes;
  const span = ({ start, end }) => ({ x: x(start), width: Math.max(1, x(end) - x(start) - 1) });
  const bar = (code, y, kind, label, tip) => {
    const place = span(code), text = [label, label.split(" ")[0]].find(text => text.length * 5.8 + 6 <= place.width);
    return svg("g", {},
      svg("rect", { ...place, y: y + 5, height: 13, rx: 2, class: kind }, svg("title", {}, `${tip}, bytes ${code.start} to ${code.end}`)),
      text && svg("text", { x: place.x + 3, y: y + 15, class: "inside" }, text));
  };

  const regionShapes = lanes.flatMap((lane, index) => lane.flatMap(({ kind, name, code }) => [
    svg("rect", { ...span(code), y: index * row + 5, height: bottom - index * row - 5, class: `band ${kind}` }),
    bar(code, index * row, kind, name, name)]));
  const localShapes = shown.map((local, index) => {
    const y = (lanes.length + index) * row;
    const mark = (what, shape) => offset =>
      svg("path", { d: `M${x(offset) - 1} ${shape}z`, class: "access" }, svg("title", {}, `${what} of ${local.name} at byte ${offset}`));
    const label = local.name.length > 15 ? local.name.slice(0, 14) + "…" : local.name;
    return svg("g", {},
      svg("line", { x1: labels, x2: width, y1: y + 11.5, y2: y + 11.5, class: "rule" }),
      svg("text", { x: labels - 8, y: y + 15, "text-anchor": "end", class: "local" }, label, svg("title", {}, local.name)),
      local.stays.map(([code, register]) =>
        bar(code, y, register ? "register" : "frame", register ?? "", `${local.name} in ${register ?? "the frame"}`)),
      local.stores.map(mark("a store", `${y + 1}h7l-3.5 6`)),
      local.loads.map(mark("a load", `${y + 22}h7l-3.5 -6`)));
  });
  const axis = [[0, "start", "0"], [bytes, "end", `${formatted(bytes)} bytes`]].map(([offset, anchor, text]) =>
    svg("text", { x: x(offset), y: bottom + 14, "text-anchor": anchor }, text));
  const legend = html("p", { class: "note legend" },
    html("span", { class: "register" }, "■"), " in a register     ", html("span", { class: "frame" }, "■"), " only in the frame     ▼ store     ▲ load",
    shown.length < locals.length && `. The ${shown.length} dearest of ${locals.length} locals.`);
  const attributes = { viewBox: `0 0 ${width} ${bottom + 18}`, role: "img", "aria-label": "The intervals of the locals against the regions" };
  return [svg("svg", attributes, regionShapes, localShapes, axis), legend];
}
