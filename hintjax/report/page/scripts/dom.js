// Elements and figures. Text enters a page only through `el`, as text nodes, so it can never be markup.
const byId = (id) => document.getElementById(id);

function el(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key, value);
    else if (key === "style")
      value && (element.style.cssText = value); // a content security policy may forbid the attribute
    else if (value === true) element.setAttribute(key, "");
    else if (isShown(value)) element.setAttribute(key, value);
  }
  return fill(element, ...children);
}

const isShown = (value) => value !== null && value !== undefined && value !== false && value !== "";

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity).filter(isShown)) element.append(child);
  return element;
}

const named = (text) => el("bdi", {}, text);
const quiet = (...children) => el("span.quiet", {}, children);

function options(pairs, chosen) {
  return pairs.map(([value, name]) => {
    return Object.assign(el("option", {}, name), { value, selected: String(value) === String(chosen ?? "") });
  });
}

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const largest = (values, least = 0) => values.reduce((top, value) => Math.max(top, Math.abs(value)), least);
const shortened = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

/** As `units.percent`: only none is "0%", and only all is "100%". A tie goes to the even digit, as there. */
function percent(share) {
  if (share > 0 && share < 0.0095) return share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
  if (share >= 0.995 && share < 1) return ">99%";
  const whole = Math.round(100 * share);
  return `${whole - 100 * share === 0.5 ? whole - (whole % 2) : whole}%`;
}

/** What rounds to nothing has no sign. */
function signed(value, decimals) {
  const [whole, fraction] = Math.abs(value).toFixed(decimals).split(".");
  const digits = count(Number(whole)) + (fraction ? `.${fraction}` : "");
  return /[1-9]/.test(digits) ? (value < 0 ? "−" : "+") + digits : digits;
}

/** A bar to the left or right of a middle line. One that passes `scale` ends in a point. */
function bar(value, scale) {
  const width = 50 * Math.min(Math.abs(value) / scale, 1);
  const side = `i.${value < 0 ? "against" : "for"}${Math.abs(value) > scale ? ".beyond" : ""}`;
  return el("span.bar", { "aria-hidden": "true" }, el(side, { style: `width:${width.toFixed(1)}%` }));
}
