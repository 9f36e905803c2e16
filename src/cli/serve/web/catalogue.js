// The catalogues: a gallery of their regions, and their sweeps.

import { outlined } from "./mathematics.js";
import { ask, downloads, field, go, html, later, link, menu, picture } from "./page.js";

/**
 * @typedef {import("./page.js").Fields} Fields
 * @typedef {import("./page.js").Outline & {shape: string, squares: number, picture: string | null,
 *   rank?: number, share?: number, coverage?: number}} Region
 * @typedef {{ruleset: string, regions: Region[], next: string | null, sql: string | null,
 *   coverage?: string}} Page
 */

const PAGE = 24;

/** @param {number | undefined} share */
function percent(share) {
  return `${(100 * (share ?? 0)).toPrecision(3)}%`;
}

/**
 * @param {Region} region
 * @param {string} ruleset
 */
function card(region, ruleset) {
  const { shape: position, rank, share, coverage } = region;
  const drawn = region.picture ? picture(region.picture) : html("code", {}, position);
  const about = rank ? `no. ${rank}, ${percent(share)}` : `size ${region.squares}`;
  const covered = rank ? html("small", {}, `${percent(coverage)} so far`) : null;
  const opens = link(
    { ruleset, position },
    html("small", {}, about),
    html("div", {}, drawn),
    outlined(region, 30),
    covered,
  );
  return html("li", {}, opens, region.picture && downloads({ of: "position", ruleset, position }));
}

/**
 * The server ends a page early when matches are rare, so this asks on until it has a whole one.
 * @param {Fields} fields
 * @param {AbortSignal} signal
 * @returns {Promise<Page>}
 */
async function filled(fields, signal) {
  /** @type {Page} */
  const page = await ask("gallery", fields, signal);
  while (page.next && page.regions.length < PAGE) {
    const more = await ask(
      "gallery",
      { ...fields, from: page.next, limit: PAGE - page.regions.length },
      signal,
    );
    page.regions.push(...more.regions);
    page.next = more.next;
  }
  return page;
}

/**
 * @param {Page} page
 * @param {Record<string, string>} state
 */
function shown({ ruleset, regions, next, sql, coverage }, state) {
  const { file, sweep } = state;
  /** @type {Fields[]} */
  const past = history.state?.past ?? [];
  const back = () => go(past.at(-1) ?? { ...state, from: null }, { past: past.slice(0, -1) });
  const onward = () => go({ ...state, from: next }, { past: [...past, state] });
  const caption = html("figcaption", {}, "The share of its components that a catalogue holds.");
  return [
    coverage &&
      html(
        "figure",
        { class: "chart" },
        caption,
        picture(coverage),
        downloads({ of: "coverage", file, sweep }),
      ),
    regions.length === 0 && html("p", {}, "No region matches."),
    html("ol", { class: "gallery" }, ...regions.map((region) => card(region, ruleset))),
    html(
      "div",
      { class: "row" },
      html(
        "button",
        { id: "back", disabled: !state.from, click: back },
        past.length > 0 ? "Previous" : "First",
      ),
      html("button", { id: "next", disabled: !next, click: onward }, "Next"),
    ),
    sql && html("details", {}, html("summary", {}, "SQL"), html("pre", {}, `${sql};`)),
  ];
}

/** @param {import("./page.js").Visit} visit */
export function catalogue({ choices: { files, classes }, state, signal }) {
  const { view, file, sweep } = state;
  const chosen = files[Number(file ?? 0)];
  if (!chosen) {
    return [
      html(
        "p",
        {},
        "To browse a catalogue, start with ",
        html("code", {}, "gamecat serve catalogue.db"),
        ".",
      ),
    ];
  }
  const setter = (/** @type {string} */ name) => (/** @type {string} */ value) =>
    go({ ...state, [name]: value, from: null });
  /** @type {(label: string, name: string, more?: Fields) => HTMLElement} */
  const filter = (label, name, more) =>
    field(label, { class: "narrow", value: state[name], ...more }, setter(name));
  /** @type {[string, string][]} */
  const orders = chosen.sweeps.map(({ name }) => [name, `the sweep “${name}”`]);
  const first = chosen.rulesets.find((name) => name === "domineering");
  const filters = [
    chosen.rulesets.length > 1 &&
      menu("Game", chosen.rulesets, state.ruleset ?? first, setter("ruleset")),
    filter("Size", "size", { type: "number", min: 1 }),
    filter("Value", "value", { placeholder: "{2|-1/2}" }),
    filter("Temperature", "temperature", { placeholder: "5/4" }),
    menu("Class", [["", "any"], ...classes], state.class, setter("class")),
  ];
  const { regions, description, rulesets } = chosen.info;
  const page = sweep ? ask("sweep", state, signal) : filled(state, signal);
  return [
    html("h2", {}, chosen.name),
    html(
      "p",
      {},
      html(
        "small",
        {},
        description && `${description}. `,
        `${regions.toLocaleString("en")} regions of ${rulesets ?? "no game"}.`,
      ),
    ),
    html(
      "div",
      { class: "row" },
      files.length > 1 &&
        menu(
          "File",
          files.map(({ name }, at) => [String(at), name]),
          file,
          (file) => go({ view, file }),
        ),
      menu("Show", [["", "regions by size"], ...orders], sweep, (sweep) =>
        go({ view, file, sweep }),
      ),
      ...(sweep ? [] : filters),
    ),
    later(
      page.then((page) => shown(page, state)),
      "Looking…",
    ),
  ];
}
