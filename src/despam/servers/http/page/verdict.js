// Shows a verdict, with its clues marked where they stand in the message.

import { byId, element } from "./dom.js";

const NAMES = { spam: "Spam", ham: "Ham", unsure: "Unsure" };
const MOST_OTHER_CLUES = 5;
const FAINT = 0.2; // Of the strongest word's weight. Marking fainter words would only be clutter.
// In these scripts a clue may stand in the middle of a run of letters.
const UNSPACED = "[\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff\\u3040-\\u30ff\\u3400-\\u9fff]";
const JOINING = `[[\\p{L}\\p{N}]--${UNSPACED}]`;

export function showVerdict(found, earlier) {
  const clues = [...found.spam_clues, ...found.ham_clues];
  const words = clues.filter(isWord);
  const strongest = Math.max(...words.map(size));
  byId("intro").hidden = true;
  byId("result").hidden = false;
  byId("result").className = `card ${found.label}`;
  byId("label").textContent = NAMES[found.label];
  byId("probability").textContent = percent(found.probability);
  byId("change").textContent = remark(found, earlier);
  byId("needle").style.left = `${found.probability * 100}%`;
  byId("sender").textContent = found.message.sender;
  for (const field of ["subject", "text"]) {
    const own = words.filter((clue) => clue.field === field && size(clue) > FAINT * strongest);
    byId(field).replaceChildren(...marked(found.message[field], own, strongest));
  }
  const others = clues.filter((clue) => !isWord(clue)).sort((one, other) => size(other) - size(one));
  byId("clues").replaceChildren(...others.slice(0, MOST_OTHER_CLUES).map(clueItem));
}

function remark(found, earlier) {
  if (found.rule) return `by the rule “${found.rule}”`;
  return earlier ? `was ${earlier.label}, ${percent(earlier.probability)}` : "";
}

function percent(probability) {
  if (probability > 0.999) return "over 99.9%";
  if (probability < 0.001) return "under 0.1%";
  return `${(probability * 100).toFixed(1)}%`;
}

function marked(text, clues, strongest) {
  if (!clues.length) return [text];
  const longestFirst = clues.toSorted((one, other) => other.text.length - one.text.length);
  const pattern = new RegExp(longestFirst.map(cluePattern).join("|"), "giv");
  const pieces = [];
  let end = 0;
  for (const match of text.matchAll(pattern)) {
    const clue = longestFirst[match.slice(1).findIndex(Boolean)];
    const mark = element("mark", { className: side(clue), title: signed(clue.weight) }, match[0]);
    mark.style.setProperty("--strength", size(clue) / strongest);
    pieces.push(text.slice(end, match.index), mark);
    end = match.index + match[0].length;
  }
  return [...pieces, text.slice(end)];
}

function cluePattern({ text }) {
  const literal = `(${text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")})`;
  return new RegExp(UNSPACED).test(text) ? literal : `(?<!${JOINING})${literal}(?!${JOINING})`;
}

function clueItem(clue) {
  const weight = element("b", {}, signed(clue.weight));
  const text = element("span", { dir: "auto", title: clue.text }, clue.text);
  return element("li", { className: side(clue) }, weight, text);
}

const isWord = (clue) => clue.field === "subject" || clue.field === "text";
const size = (clue) => Math.abs(clue.weight);
const side = (clue) => (clue.weight > 0 ? "spam" : "ham");
const signed = (weight) => `${weight > 0 ? "+" : "−"}${Math.abs(weight).toFixed(2)}`;
