"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const issues = all(".issue");
const totals = all(".total");
const menus = all("select");
const valuesOf = (issue, menu) => issue.dataset[menu.id].split("\n").filter(Boolean);

// The reply and the page's own captions would match nearly any word.
const texts = new Map();
function textOf(issue) {
  if (!texts.has(issue)) {
    const parts = all(".title, .why, .cell b, .source, h4 small, pre", issue);
    texts.set(issue, parts.map((part) => part.textContent).join(" ").toLowerCase());
  }
  return texts.get(issue);
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const shelves = totals.filter((one) => one.ariaPressed === "true").map((one) => one.dataset.shelf);
  let shown = 0;
  for (const section of all("section")) {
    const before = shown;
    for (const issue of all(".issue", section)) {
      issue.hidden = !(
        (!shelves.length || shelves.includes(section.dataset.shelf)) &&
        (!byId("duplicates").checked || "duplicate" in issue.dataset) &&
        menus.every((menu) => !menu.value || valuesOf(issue, menu).includes(menu.value)) &&
        words.every((word) => textOf(issue).includes(word))
      );
      shown += !issue.hidden;
    }
    section.hidden = shown === before;
  }
  byId("shown").value = `${shown} of ${issues.length}`;
  byId("nothing").hidden = shown > 0;
}

function reveal(issue) {
  if (!issue) return;
  if (issue.hidden) {
    for (const field of [byId("search"), ...menus]) field.value = "";
    for (const total of totals) total.ariaPressed = "false";
    byId("duplicates").checked = false;
    filter();
  }
  issue.open = true;
  issue.scrollIntoView();
}

async function copy(button) {
  const reply = button.closest(".issue, #closing").querySelector("textarea");
  try {
    await navigator.clipboard.writeText(reply.value);
    button.textContent = "Copied";
  } catch {
    reply.closest("details")?.setAttribute("open", "");
    reply.select();
    button.textContent = "Selected: now copy it";
  }
}

const quoted = (word) => (/^[\w./][\w./:#-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

// The page lies in the triage's folder, wherever that has been moved to.
function folder() {
  return location.protocol === "file:" ? decodeURIComponent(new URL(".", location).pathname) : ".";
}

function offerCommand() {
  const names = all(".tick:checked").map((tick) => tick.value);
  byId("closing").hidden = !names.length;
  byId("ticked").textContent = `${names.length} ${names.length === 1 ? "issue is" : "issues are"} ticked.`;
  byId("command").value = ["tfrepro", "close", folder(), ...names].map(quoted).join(" ");
  document.querySelector("#closing .copy").textContent = "Copy the command";
}

for (const menu of menus) {
  const values = new Set(issues.flatMap((issue) => valuesOf(issue, menu)));
  for (const value of [...values].sort()) menu.add(new Option(value, value));
  menu.hidden = !values.size;
}
document.querySelector(".tools").addEventListener("input", filter);
document.querySelector("main").addEventListener("change", offerCommand);
document.addEventListener("click", ({ target }) => {
  const total = target.closest(".total");
  if (total) {
    total.ariaPressed = String(total.ariaPressed !== "true");
    filter();
  } else if (target.matches(".copy")) {
    copy(target);
  } else if (target.matches('a[href^="#"]')) {
    reveal(byId(target.hash.slice(1)));
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("#search, textarea")) {
    event.preventDefault();
    byId("search").focus();
  }
});
filter();
reveal(byId(location.hash.slice(1)));
