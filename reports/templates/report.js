"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const root = document.documentElement;
const toolbar = document.querySelector("nav");
const search = document.getElementById("search");
const filters = all("[data-filter]");
const claims = new Map(all(".claim").map((card) => [card.id, { card, elements: [card] }]));
for (const element of all("[data-claim]")) claims.get(element.dataset.claim).elements.push(element);
const groups = all("[data-group]").map((group) => [group, all(".claim, .summary, [data-claim]", group)]);
const hasAddress = /^(file|https?):/.test(location.protocol); // a preview has none
const pressed = (button) => button.getAttribute("aria-pressed") === "true";
const verdicts = () => filters.filter(pressed).map((button) => button.dataset.filter);

// "Lemma 2" is also found as lemma-2.
const normalised = (text) => text.toLowerCase().replace(/(?<=\w)[-_](?=\w)|\s+/g, " ");

// A typeset formula is searched by its plain text, which is its tooltip.
function wordsOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.matches(".formula")) return node.title;
  return node.matches("svg, dt, .references") ? "" : [...node.childNodes].map(wordsOf).join(" ");
}
const texts = new Map();
function textOf(element) {
  if (!texts.has(element)) texts.set(element, normalised(wordsOf(element)));
  return texts.get(element);
}

// Each word must occur. A whole number belongs to the word before it, and "Lemma 2" is not "Lemma 21".
function patternsOf(query) {
  const phrases = normalised(query).match(/\S+( \d+(?!\S))*/g) ?? [];
  const escaped = (phrase) => phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return phrases.map((phrase) => new RegExp(escaped(phrase) + (phrase.includes(" ") ? "(?!\\d)" : "")));
}

// The claim that the address links to is shown whatever the filters say.
function applyFilters(linked = location.hash.slice(1)) {
  const patterns = patternsOf(search.value), wanted = verdicts();
  const found = (element) => patterns.every((pattern) => pattern.test(textOf(element)));
  let shown = 0;
  for (const [id, { card, elements }] of claims) {
    const matches = (!wanted.length || wanted.includes(card.dataset.verdict)) && found(card);
    for (const element of elements) element.classList.toggle("unmatched", !matches);
    if (id === linked) {
      card.classList.remove("unmatched");
      card.querySelector(".fold")?.setAttribute("open", "");
    }
    shown += matches;
  }
  for (const summary of all(".summary")) summary.classList.toggle("unmatched", !found(summary));
  const filtering = patterns.length + wanted.length > 0;
  for (const [group, members] of groups) {
    group.hidden = filtering && group.id !== linked && members.every((member) => member.matches(".unmatched"));
  }
  const summaries = patterns.length ? all(".summary:not(.unmatched)").length : 0;
  const also = summaries ? `, and ${summaries} ${summaries > 1 ? "summaries" : "summary"}` : "";
  document.getElementById("matches").value = filtering ? `${shown} of ${claims.size} shown${also}` : "";
  clearToolbar();
}

function clearToolbar() {
  const covers = getComputedStyle(toolbar).position === "sticky";
  root.style.scrollPaddingTop = `${(covers ? toolbar.offsetHeight : 0) + 12}px`;
}

function readAddress() {
  const query = new URLSearchParams(location.search);
  search.value = query.get("q") ?? "";
  for (const button of filters) button.setAttribute("aria-pressed", query.getAll("verdict").includes(button.dataset.filter));
  applyFilters();
}

function writeAddress() {
  const query = new URLSearchParams(verdicts().map((verdict) => ["verdict", verdict]));
  if (search.value) query.set("q", search.value);
  applyFilters("");
  if (hasAddress) history.replaceState(null, "", location.href.split(/[?#]/)[0] + (query.size ? `?${query}` : ""));
}

search.addEventListener("input", writeAddress);
for (const button of filters) {
  button.addEventListener("click", () => {
    button.setAttribute("aria-pressed", !pressed(button));
    writeAddress();
  });
}

// Showing a link's target moves what lies below it, so the place to come back to is kept here.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const place = link.closest("[id]") ?? root;
  history.replaceState({ id: place.id, top: place.getBoundingClientRect().top }, "");
  applyFilters(link.getAttribute("href").slice(1));
});
addEventListener("popstate", ({ state }) => {
  if (hasAddress) readAddress();
  const place = state && (document.getElementById(state.id) ?? root);
  if (place) requestAnimationFrame(() => scrollBy(0, place.getBoundingClientRect().top - state.top));
});

// The style sheet shrinks a formula to the room that it has, given the width of its widest unbreakable piece.
function measureFormulas(within) {
  const formulas = all(".formula:not([style])", within).filter((formula) => !formula.closest("details:not([open]) > :not(summary)"));
  const widths = formulas.map((formula) => {
    const widest = Math.max(...[...formula.children].map((piece) => piece.getBoundingClientRect().width));
    return widest / parseFloat(getComputedStyle(formula).fontSize) + 0.6;
  });
  formulas.forEach((formula, k) => {
    if (widths[k] < 12) return;
    formula.style.setProperty("--ems", widths[k].toFixed(1));
    formula.classList.toggle("wide", widths[k] > 30);
    formula.classList.toggle("vast", widths[k] > 66);
  });
}
document.addEventListener("toggle", (event) => measureFormulas(event.target), true);
addEventListener("beforeprint", () => {
  for (const details of all("details")) details.open = true;
  measureFormulas(document);
});

document.getElementById("theme").addEventListener("click", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
});

measureFormulas(document);
readAddress();
new ResizeObserver(clearToolbar).observe(toolbar);
