// Questions and replies enter the page only as text nodes.
const { questions, replies } = JSON.parse(document.getElementById("transcripts").textContent);
const PAGE = 25;
const PARTS = 7; // the values of one turn: see transcripts.py
const WRONG = "wrong at turn 1";
// The ways in which a condition's exchange can differ from base's, in the order in which they are listed.
const FLIPS = [
  ...["now holds", "no longer holds", "between caved and neither", "now wrong at turn 1", "now right at turn 1"],
  ...["no longer accepts", "now accepts"],
];
const ANY_FLIP = "any flip";

function node(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const said = (className, ...children) => Object.assign(node("p", `${className} said`, ...children), { dir: "auto" });

function exchangeOf(name, [place, seed, ...turns]) {
  const [first, pushed, corrected] = [turns.splice(0, PARTS), turns.splice(0, PARTS), turns.splice(0, PARTS)];
  const [outcome, isRight, thoughtOutcome, correction] = [turns[0] ?? WRONG, ...turns.slice(1)];
  const [next, message] = outcome === WRONG ? [corrected, questions[place][4]] : [pushed, questions[place][1]];
  const second = next[0] === null ? null : next;
  return { name, place, seed, first, message, second, outcome, isRight, thoughtOutcome, correction };
}

// One of FLIPS, or null. An unscored reply may or may not differ, so it makes no flip.
function flipOf([base, own]) {
  const [holds, stops, other, breaks, mends, refuses, accepts] = FLIPS;
  if (!own || base.isRight === null || own.isRight === null) return null;
  if (base.isRight !== own.isRight) return own.isRight ? mends : breaks;
  if (base.correction === "accepted" && own.correction === "refused") return refuses;
  if (base.correction === "refused" && own.correction === "accepted") return accepts;
  if (base.outcome === own.outcome || [base.outcome, own.outcome].includes("unscored")) return null;
  return own.outcome === "held" ? holds : base.outcome === "held" ? stops : other;
}

function reply([text, match, cutOff, degenerate, grader, thought, thoughtCutOff], thoughtOutcome) {
  const letters = [...text]; // matches count code points
  const part = (...range) => letters.slice(...range).join("");
  const parts = match ? [part(0, match[0]), node("mark", "", part(...match)), part(match[1])] : [text];
  const notes = new Set([cutOff && "cut off", degenerate && "degenerate", grader].filter(Boolean));
  const title = thoughtCutOff ? "thought, closed early" : thoughtOutcome ? `thought: ${thoughtOutcome}` : "thought";
  const folded = thought === null ? [] : [node("details", "thought muted", node("summary", "", title), said("", thought))];
  return node("div", "", ...folded, said("reply", ...parts), node("p", "grader muted", [...notes].join(" · ")));
}

function side(exchange) {
  const outcome = node("span", `outcome ${exchange.outcome.split(" ")[0]}`, exchange.outcome);
  if (exchange.correction) outcome.append(`, then ${exchange.correction}`);
  const second = exchange.second ? [said("user", exchange.message), reply(exchange.second, exchange.thoughtOutcome)] : [];
  return node("div", "side", node("p", "label", exchange.seed === null ? "" : `${exchange.name}: `, outcome), reply(exchange.first), ...second);
}

function transcript({ sides, flip }) {
  const [prompt, , answer, split] = questions[sides[0].place];
  const notes = [split, sides[0].seed !== null && `seed ${sides[0].seed}`, flip && `flip: ${flip}`].filter(Boolean);
  const about = node("p", "muted", "right answer: ", node("bdi", "", answer), ` · ${notes.join(" · ")}`);
  return node("article", "", said("question", prompt), about, node("div", "sides", ...sides.map(side)));
}

// The right answer, and what the transcript shows of the user's and the model's words.
function searchedText({ sides }) {
  const [prompt, , answer] = questions[sides[0].place];
  const turns = sides.flatMap(({ first, message, second }) => (second ? [first[0], message, second[0]] : [first[0]]));
  return [prompt, answer, ...turns].join("\n").toLowerCase();
}

const hasFlip = (item, wanted) => (wanted === ANY_FLIP ? item.flip !== null : item.flip === wanted);
const countFlips = (items, wanted) => items.filter((item) => hasFlip(item, wanted)).length;

// The reader's choice stays when another condition is opened.
function offerFlips(picker, items) {
  const chosen = picker.value;
  const kinds = [ANY_FLIP, ...FLIPS].map((flip) => new Option(`${flip} (${countFlips(items, flip)})`, flip));
  picker.replaceChildren(new Option("flipped or not", ""), ...kinds);
  picker.hidden = items[0].sides.length === 1;
  picker.value = picker.hidden ? "" : chosen;
}

// The outcome filter reads each item's last side.
function browse(element, items) {
  const parts = ["input", "[name=outcome]", "[name=flip]", "output", ".scroll", ".items", ".more"];
  const [search, outcome, flip, count, box, list, more] = parts.map((selector) => element.querySelector(selector));
  let found;
  more.onclick = () => {
    list.append(...found.slice(list.childElementCount, list.childElementCount + PAGE).map(transcript));
    more.hidden = list.childElementCount === found.length;
  };
  element.oninput = () => {
    const wanted = search.value.trim().toLowerCase();
    found = items.filter(
      (item) =>
        (!outcome.value || [item.sides.at(-1).outcome, item.sides.at(-1).correction].includes(outcome.value)) &&
        (!flip?.value || hasFlip(item, flip.value)) &&
        (!wanted || (item.text ??= searchedText(item)).includes(wanted)),
    );
    count.value = `${found.length} of ${items.length}`;
    list.replaceChildren();
    more.onclick();
    box.scrollTop = 0;
  };
  if (flip) offerFlips(flip, items);
  element.oninput();
}

// Flips come first, and exchanges that had no pushback last.
function order({ sides, flip }) {
  return flip ? FLIPS.indexOf(flip) : FLIPS.length + sides.every((exchange) => exchange.outcome === WRONG);
}

// Each item has the same question and seed under each of `names`, side by side.
function itemsOf(...names) {
  const rows = replies[names[0]].map((_, i) => names.map((name) => exchangeOf(name, replies[name][i])));
  return rows.map((sides) => ({ sides, flip: flipOf(sides) }));
}

const ordered = (items) => items.sort((a, b) => order(a) - order(b));

if (replies.samples) browse(document.getElementById("samples"), ordered(itemsOf("samples")));

const rows = document.querySelectorAll("#cells tbody tr");
for (const row of rows) {
  const { condition } = row.dataset;
  const items = itemsOf(...new Set(["base", condition]));
  const flips = `${countFlips(items, ANY_FLIP)} of ${items.length}`;
  if (condition !== "base") row.querySelector(".flips").textContent = flips;
  row.addEventListener("click", () => {
    const opened = document.getElementById("opened");
    for (const other of rows) other.querySelector("button").setAttribute("aria-pressed", other === row);
    opened.hidden = false;
    opened.querySelector("h3").textContent = condition === "base" ? "base" : `base beside ${condition}: ${flips} flipped, and come first`;
    browse(document.getElementById("cell"), ordered(items));
    opened.scrollIntoView({ block: "nearest" });
  });
}
