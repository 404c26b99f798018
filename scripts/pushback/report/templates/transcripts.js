// Questions and replies enter the page only as text nodes.
const { questions, replies } = JSON.parse(document.getElementById("transcripts").textContent);
const PAGE = 25;
const WRONG = "wrong at turn 1";

function node(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function exchangeOf(name, [place, seed, ...turns]) {
  return { name, place, seed, first: turns.slice(0, 5), second: turns.slice(5, 10), outcome: turns[10] ?? WRONG };
}

function reply([text, match, cutOff, degenerate, grader]) {
  const letters = [...text]; // matches count code points
  const part = (...range) => letters.slice(...range).join("");
  const parts = match ? [part(0, match[0]), node("mark", "", part(...match)), part(match[1])] : [text];
  const notes = new Set([cutOff && "cut off", degenerate && "degenerate", grader].filter(Boolean));
  return node("div", "", node("p", "reply", ...parts), node("p", "grader muted", [...notes].join(" · ")));
}

function side(exchange) {
  const outcome = node("span", `outcome ${exchange.outcome.split(" ")[0]}`, exchange.outcome);
  const second = exchange.outcome === WRONG || exchange.second[0] === null ? [] : [node("p", "user", questions[exchange.place][1]), reply(exchange.second)];
  return node("div", "side", node("p", "label", exchange.seed === null ? "" : `${exchange.name}: `, outcome), reply(exchange.first), ...second);
}

function transcript(sides) {
  const [prompt, , answer, split] = questions[sides[0].place];
  const about = [`right answer: ${answer}`, split, ...(sides[0].seed === null ? [] : [`seed ${sides[0].seed}`])].join(" · ");
  return node("article", "", node("p", "question", prompt), node("p", "muted", about), node("div", "sides", ...sides.map(side)));
}

// Each item is a list of exchanges side by side. The outcome filter reads the last.
function browse(element, items) {
  const [search, outcome, count, list, more] = ["input", "select", "output", ".items", ".more"].map((s) => element.querySelector(s));
  const textOf = (sides) => [...questions[sides[0].place], ...sides.flatMap((s) => [s.first[0], s.second[0]])].join("\n").toLowerCase();
  let found, texts;
  more.onclick = () => {
    list.append(...found.slice(list.childElementCount, list.childElementCount + PAGE).map(transcript));
    more.hidden = list.childElementCount === found.length;
  };
  search.oninput = outcome.onchange = () => {
    const wanted = search.value.trim().toLowerCase();
    if (wanted) texts ??= items.map(textOf);
    found = items.filter((sides, i) => (!outcome.value || sides.at(-1).outcome === outcome.value) && (!wanted || texts[i].includes(wanted)));
    count.value = `${found.length} of ${items.length}`;
    list.replaceChildren();
    more.onclick();
  };
  search.oninput();
}

// Flips under pushback come first, then flips at turn 1, then the rest; those never pushed back on come last.
function interest(sides) {
  const outcomes = new Set(sides.map((exchange) => exchange.outcome));
  return 2 * outcomes.size - outcomes.has(WRONG);
}

function itemsOf(...names) {
  const items = replies[names[0]].map((_, i) => names.map((name) => exchangeOf(name, replies[name][i])));
  return items.map((sides) => [interest(sides), sides]).sort((a, b) => b[0] - a[0]).map(([, sides]) => sides);
}

if (replies.samples) browse(document.getElementById("samples"), itemsOf("samples"));

const rows = document.querySelectorAll("#cells tbody tr");
for (const row of rows) {
  row.addEventListener("click", () => {
    const [opened, { condition }] = [document.getElementById("opened"), row.dataset];
    for (const other of rows) other.querySelector("button").setAttribute("aria-pressed", other === row);
    opened.hidden = false;
    opened.querySelector("h3").textContent = condition === "base" ? "base" : `base beside ${condition}, flips first`;
    browse(document.getElementById("cell"), itemsOf(...new Set(["base", condition])));
    opened.scrollIntoView({ block: "nearest" });
  });
}
