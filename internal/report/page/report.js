// The page is whole without this script, which adds filters, paging, colour in diffs and the theme.
"use strict";

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function enableTheme() {
  const button = document.getElementById("theme");
  let dark = matchMedia("(prefers-color-scheme: dark)").matches;
  button.hidden = false;
  button.addEventListener("click", () => {
    dark = !dark;
    document.documentElement.style.colorScheme = dark ? "dark" : "light";
  });
}

function lineClass(line) {
  if (/^(@@|diff |--- (a\/|"a\/|\/dev)|\+\+\+ (b\/|"b\/|\/dev))/.test(line)) return "hunk";
  return { "+": "added", "-": "removed" }[line[0]] ?? "";
}

// A diff is coloured when its card first opens, so that thousands of closed ones cost nothing.
function colourDiffs(card) {
  for (const diff of card.querySelectorAll(":scope > pre.diff")) {
    const lines = diff.textContent.split(/(?<=\n)/);
    diff.className = "";
    diff.replaceChildren();
    for (const line of lines) diff.append(element("span", { className: lineClass(line), textContent: line }));
  }
}

// enablePaging shows a list a page at a time, under a filter that looks for every word typed.
function enablePaging(list) {
  const items = [...list.children];
  const pageSize = Number(list.dataset.page);
  const box = list.closest("table") ?? list;
  const input = element("input", {
    type: "search", placeholder: "Filter by file, rule or any word", ariaLabel: `Filter: ${list.dataset.list}`,
  });
  const count = element("output");
  const more = element("button", { type: "button", className: "more" });
  const filter = element("div", { className: "filter" });
  let limit = pageSize;
  let texts;

  function matching() {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length === 0) return items;
    texts ??= items.map((item) => item.textContent.toLowerCase());
    return items.filter((_, i) => words.every((word) => texts[i].includes(word)));
  }

  function show() {
    const matches = matching();
    const shown = new Set(matches.slice(0, limit));
    for (const item of items) item.toggleAttribute("hidden", !shown.has(item));
    count.value = `${shown.size} of ${matches.length} shown`;
    more.hidden = shown.size === matches.length;
    more.textContent = `Show ${Math.min(matches.length - shown.size, 4 * pageSize)} more`;
  }

  input.addEventListener("input", () => {
    limit = pageSize;
    show();
  });
  more.addEventListener("click", () => {
    const next = matching()[limit];
    limit += 4 * pageSize;
    show();
    next.tabIndex = -1;
    (next.querySelector("summary, a") ?? next).focus();
  });
  filter.append(input, count);
  box.before(filter);
  box.after(more);
  list.classList.add("paged");
  show();
}

// reveal opens the card that a link leads to, even if a filter or the paging hid it.
function reveal(hash) {
  const card = document.getElementById(hash.slice(1));
  if (!(card instanceof HTMLDetailsElement)) return;
  card.hidden = false;
  card.open = true;
  card.scrollIntoView();
  card.querySelector("summary").focus();
}

enableTheme();
for (const list of document.querySelectorAll("[data-list]")) {
  if (list.children.length > 10) enablePaging(list);
}
document.querySelectorAll("details[open]").forEach(colourDiffs);
document.addEventListener("toggle", (event) => colourDiffs(event.target), true);
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link) setTimeout(reveal, 0, link.hash);
});
reveal(location.hash);
