// What every view uses: elements, the address, and questions to the server.

/**
 * @typedef {Record<string, string | number | null | undefined>} Fields
 * @typedef {Node | string | null | undefined | false} Child
 * @typedef {{name: string, summary: string, medium: string, squares: string}} Game
 * @typedef {{name: string, ruleset: string, games: number, shapes: number}} Sweep
 * @typedef {{regions: number, description: string | null, rulesets: string | null}} Info
 * @typedef {{name: string, info: Info, rulesets: string[], sweeps: Sweep[]}} Catalogue
 * @typedef {{games: Game[], files: Catalogue[], players: string[], classes: string[]}} Choices
 * @typedef {{value: string | null, mean?: string, temperature?: string}} Outline
 * @typedef {{choices: Choices, state: Record<string, string>, signal: AbortSignal}} Visit
 */

/**
 * Text only ever enters the page as a text node or an attribute, through here.
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} attributes
 * @param {Child[]} children
 * @returns {E}
 */
export function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value || value === 0 || value === "") {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Parameters<typeof fill>[1]} attributes
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * A picture that the server drew.
 * @param {string} text
 * @returns {SVGSVGElement}
 */
export function picture(text) {
  const drawn = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  return /** @type {SVGSVGElement} */ (/** @type {unknown} */ (document.importNode(drawn, true)));
}

/** @param {Fields} fields */
export function query(fields) {
  const given = Object.entries(fields).filter(([, value]) => value || value === 0);
  return `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/**
 * Shows another state, and puts it in the address.
 * @param {Fields} fields
 * @param {{past?: Fields[], replace?: boolean}} [how] `past` has the states that Undo goes back to.
 */
export function go(fields, { past = [], replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"]({ past }, "", query(fields));
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * @param {Fields} fields
 * @param {Child[]} children
 */
export function link(fields, ...children) {
  /** @param {MouseEvent} event */
  const click = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(fields);
  };
  return html("a", { href: query(fields), click }, ...children);
}

/**
 * @param {string} route
 * @param {Fields} fields
 * @param {AbortSignal} [signal] Aborting it tells the server to drop the question.
 * @returns {Promise<any>}
 */
export async function ask(route, fields, signal) {
  const response = await fetch(`api/${route}${query(fields)}`, { signal });
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (response.ok) return answer;
  throw new Error(answer.outcome ? `Unknown: ${answer.error}.` : answer.error);
}

/** @param {unknown} cause */
export function complaint(cause) {
  const text = cause instanceof Error ? cause.message : String(cause);
  return html("p", { class: "error", role: "alert" }, text);
}

/**
 * An element that says what it waits for, and is then filled, or says why not.
 * @param {Promise<Child[]>} content
 * @param {string} waiting
 */
export function later(content, waiting = "") {
  const place = html("div", { "aria-busy": "true" }, html("small", {}, waiting));
  content
    .catch((cause) => [complaint(cause)])
    .then((children) => {
      place.replaceChildren();
      fill(place, {}, children).removeAttribute("aria-busy");
    });
  return place;
}

/**
 * @param {string} name
 * @param {(string | [string, string])[]} options Each a value, or a value and its label.
 * @param {string | undefined} chosen
 * @param {(value: string) => void} choose
 */
export function menu(name, options, chosen, choose) {
  const items = options.map((option) => {
    const [value, label] = typeof option === "string" ? [option, option] : option;
    return html("option", { value, selected: value === chosen }, label);
  });
  const select = html("select", { id: name, change: () => choose(select.value) }, ...items);
  return html("div", {}, html("label", { for: name }, name), select);
}

/**
 * A field that is submitted by Enter, or by leaving it.
 * @param {string} name
 * @param {Fields} attributes `class` goes to its label.
 * @param {(value: string) => void} submit
 */
export function field(name, { class: kind, ...attributes }, submit) {
  const plain = { id: name, spellcheck: "false", autocapitalize: "off", autocomplete: "off" };
  const input = html("input", { ...plain, ...attributes, change: () => submit(input.value) });
  return html("label", { class: kind }, name, input);
}

/**
 * Links to a picture's two formats.
 * @param {Fields} fields
 * @param {string} [label]
 */
export function downloads(fields, label) {
  const links = [
    ["SVG", "svg", "svg"],
    ["TikZ", "tikz", "tex"],
  ].map(([name, format, extension]) => {
    const href = `api/picture${query({ ...fields, format })}`;
    const about = { "aria-label": `${label ?? fields.of} as ${name}` };
    return html("a", { href, download: `${fields.of}.${extension}`, ...about }, name);
  });
  return html("div", { class: "downloads" }, label, ...links);
}
