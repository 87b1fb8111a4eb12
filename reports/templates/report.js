"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const search = document.getElementById("search");
const filters = all("[data-filter]");
const claims = new Map(all(".claim").map((card) => [card.id, { card, elements: [card], text: null }]));
for (const element of all("[data-claim]")) claims.get(element.dataset.claim).elements.push(element);
const groups = all("[data-group]").map((group) => [group, all(".claim, [data-claim]", group)]);
const pressed = (button) => button.getAttribute("aria-pressed") === "true";

// A typeset formula is searched by its plain text, which is its tooltip.
function searchText(claim) {
  claim.text ??= [
    ...all("header, p, dd, .plain", claim.card).map((part) => part.textContent),
    ...all(".formula", claim.card).map((formula) => formula.title),
  ].join(" ").toLowerCase();
  return claim.text;
}

function applyFilters() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const verdicts = filters.filter(pressed).map((button) => button.dataset.filter);
  let shown = 0;
  for (const claim of claims.values()) {
    const wanted = !verdicts.length || verdicts.includes(claim.card.dataset.verdict);
    const matches = wanted && words.every((word) => searchText(claim).includes(word));
    for (const element of claim.elements) element.hidden = !matches;
    shown += matches;
  }
  const filtering = words.length + verdicts.length > 0;
  for (const [group, members] of groups) group.hidden = filtering && members.every((member) => member.hidden);
  document.body.classList.toggle("filtering", filtering);
  document.getElementById("matches").value = filtering ? `${shown} of ${claims.size} shown` : "";
}

search.addEventListener("input", applyFilters);
for (const button of filters) {
  button.addEventListener("click", () => {
    button.setAttribute("aria-pressed", !pressed(button));
    applyFilters();
  });
}

// A link must lead somewhere, so one to a hidden claim lifts the filters.
document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href]")?.getAttribute("href").slice(1);
  if (!claims.get(anchor)?.card.hidden) return;
  search.value = "";
  for (const button of filters) button.setAttribute("aria-pressed", false);
  applyFilters();
});

document.getElementById("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
});
