// Changing a position. Each function gives the text of the new one.

/**
 * @typedef {{sites: string, columns: number | null, edges: number[][] | null, marks: string}} Layout
 * @typedef {import("./page.js").Game} Game
 */

/** Where a game opens, if not on the usual board of its kind. */
const STARTS = new Map([
  ["domineering", "...#..|...#..|#.##.#|..#...|..#..."],
  ["amazons", "x..#|..#.|#..o"],
  ["clobber", "xox.x|oxo.o|...xo"],
  ["konane", "xo.ox|ox.xo|.o.x."],
  ["nogo", "x...|..o.|.#.."],
  ["cutcake", "2x3+3x2"],
  ["hackenbush", "edges:0-1L,1-2R,1-3L,0-4R"],
  ["arc-kayles", "edges:0-1L,1-2R,2-3,3-0L"],
  ["digraph-placement", "arcs:1-0,2-0,2-3@RLLR"],
  ["toads-and-frogs", "xx...oo"],
  ["elephants-and-rhinos", "x.x..o.o"],
  ["fission", "....|.x..|..x.|...."],
  ["cannibal-clobber", "xox|oxo"],
]);

/** The graph games in which edges are played, and not vertices. */
const ON_EDGES = ["hackenbush", "arc-kayles"];

/** @type {Record<string, string>} */
const NAMES = { ".": "Empty", "#": "Block", x: "Left ●", o: "Right ○", L: "Left", R: "Right" };

/** @param {Game} game */
function base({ name }) {
  return name.replace(/^impartial-/, "");
}

/** @param {Game} game */
export function start(game) {
  const grid = game.squares.includes("x") ? "x..|...|..o" : "3x4";
  return STARTS.get(base(game)) ?? { grid, graph: "path:5" }[game.medium] ?? "3+4+5";
}

/**
 * Each tool's name and its label. A tool of one character paints it.
 * @param {Game} game
 * @returns {string[][]}
 */
export function tools(game) {
  /** @param {Iterable<string>} marks */
  const paints = (marks) => [...new Set(marks)].map((mark) => [mark, NAMES[mark] ?? mark]);
  if (game.medium === "grid") return paints(`#.${game.squares}`);
  if (game.medium !== "graph") return [];
  const own = ON_EDGES.includes(base(game))
    ? ["L", "R"].map((mark) => [`edge${mark}`, `${NAMES[mark]}'s edge`])
    : paints(".LR");
  return [["edge", "Edge"], ...own, ["remove", "Remove"]];
}

/**
 * @param {number} count
 * @param {number[][]} edges
 */
function graph6(count, edges) {
  const sixes = Array(Math.ceil((count * (count - 1)) / 12)).fill(0);
  for (const [a, b] of edges.map((edge) => edge.toSorted((a, b) => a - b))) {
    const bit = (b * (b - 1)) / 2 + a;
    sixes[Math.floor(bit / 6)] |= 32 >> (bit % 6);
  }
  const size = count < 63 ? [count] : [63, 0, count >> 6, count & 63];
  return String.fromCharCode(...[...size, ...sixes].map((six) => six + 63));
}

/**
 * @param {Layout} layout
 * @param {Game} game
 */
function text({ sites, columns, edges, marks }, game) {
  if (!edges) return sites.match(new RegExp(`.{${columns}}`, "g"))?.join("|") ?? "";
  const kind = base(game) === "digraph-placement" ? "arcs" : "edges";
  const list = edges.map(([a, b], at) => `${a}-${b}${marks[at]?.match(/[LR]/) ?? ""}`);
  // Without vertex 0 the list would be read as numbered from 1, but nothing reaches the ground.
  if (base(game) === "hackenbush" && !edges.flat().includes(0)) return "edges:";
  if (ON_EDGES.includes(base(game))) return `edges:${list.join(",")}`;
  // A list of edges cannot name a last vertex that has none.
  const isListed = kind === "arcs" || edges.flat().includes(sites.length - 1);
  return `${isListed ? `${kind}:${list.join(",")}` : `g6:${graph6(sites.length, edges)}`}@${sites}`;
}

/**
 * @param {Layout} layout
 * @param {Game} game
 * @param {number} site
 * @param {string} mark
 */
export function painted(layout, game, site, mark) {
  const sites = layout.sites.slice(0, site) + mark + layout.sites.slice(site + 1);
  return text({ ...layout, sites }, game);
}

/**
 * @param {Layout} layout
 * @param {number} rows
 * @param {number} width
 */
export function resized({ sites, columns }, rows, width) {
  const old = columns ?? 1;
  const row = (/** @type {number} */ at) => sites.slice(at * old, (at + 1) * old);
  return Array.from({ length: rows }, (_, at) => row(at).padEnd(width, ".").slice(0, width)).join(
    "|",
  );
}

/**
 * Where edges are played a vertex is nothing without one, so the new one hangs from `parent`.
 * @param {Layout} layout
 * @param {Game} game
 * @param {number} parent
 */
export function withVertex(layout, game, parent) {
  const [sites, last] = [`${layout.sites}.`, layout.sites.length];
  if (!ON_EDGES.includes(base(game))) return text({ ...layout, sites }, game);
  return toggled(
    { ...layout, sites },
    game,
    [Math.max(0, Math.min(parent, last - 1)), last || 1],
    "L",
  );
}

/**
 * @param {Layout} layout
 * @param {(edge: number[]) => boolean} keep
 */
function kept(layout, keep) {
  const all = layout.edges ?? [];
  const marks = all.map((edge, at) => (keep(edge) ? (layout.marks[at] ?? ".") : "")).join("");
  return { ...layout, edges: all.filter(keep), marks };
}

/**
 * @param {Layout} layout
 * @param {Game} game
 * @param {number} vertex
 */
export function withoutVertex(layout, game, vertex) {
  const rest = kept(layout, (edge) => !edge.includes(vertex));
  const edges = rest.edges.map((edge) => edge.map((end) => (end > vertex ? end - 1 : end)));
  const sites = layout.sites.slice(0, vertex) + layout.sites.slice(vertex + 1);
  return text({ ...rest, edges, sites }, game);
}

/**
 * Joins two vertices, or parts them if they are joined.
 * @param {Layout} layout
 * @param {Game} game
 * @param {number[]} ends
 * @param {string} mark
 */
export function toggled(layout, game, ends, mark) {
  const rest = kept(layout, (edge) => !ends.every((end) => edge.includes(end)));
  if (rest.edges.length !== layout.edges?.length) return text(rest, game);
  return text({ ...rest, edges: [...rest.edges, ends], marks: rest.marks + mark }, game);
}
