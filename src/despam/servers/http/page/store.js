// Shows what was taught: counts, words, and a page of examples.

import { call } from "./api.js";
import { byId, element } from "./dom.js";

const PAGE = 6;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
let offset = 0;

export async function showStore(forget) {
  const [status, words] = await Promise.all([call("GET", "status"), call("GET", "words")]);
  const lessons = status.user ? `Lessons of ${status.user}` : "The site’s lessons";
  byId("whose").textContent = status.model ? `${status.model}, which cannot learn` : lessons;
  byId("known").hidden = byId("taught").hidden = byId("teach").hidden = Boolean(status.model);
  for (const name of ["spam", "ham", "corrections"]) {
    byId(`${name}-count`).textContent = status[name].toLocaleString();
  }
  for (const label of ["spam", "ham"]) {
    byId(`${label}-words`).replaceChildren(...words[label].map(wordItem));
  }
  byId("words").hidden = !words.spam.length && !words.ham.length;
  await showExamples(status.spam + status.ham, forget);
}

export function hideStore() {
  byId("known").hidden = byId("taught").hidden = true;
  for (const id of ["whose", "examples", "spam-words", "ham-words"]) byId(id).replaceChildren();
}

export function turnPage(pages) {
  offset = Math.max(0, offset + pages * PAGE);
}

async function showExamples(total, forget) {
  offset = Math.min(offset, Math.max(0, Math.ceil(total / PAGE) - 1) * PAGE);
  const { examples } = await call("GET", `examples?limit=${PAGE}&offset=${offset}`);
  const last = offset + examples.length;
  byId("examples").replaceChildren(...examples.map((example) => exampleItem(example, forget)));
  byId("nothing").hidden = total > 0;
  byId("pages").hidden = total <= PAGE;
  byId("range").textContent = `${offset + 1}–${last} of ${total.toLocaleString()}`;
  // A button that was disabled outright would drop the keyboard's focus.
  byId("newer").ariaDisabled = offset === 0;
  byId("older").ariaDisabled = last >= total;
}

function wordItem({ word, spam, ham }) {
  return element("li", { dir: "auto", title: `in ${spam} spam and ${ham} ham` }, word);
}

function exampleItem({ id, label, learned_at: learnedAt, message }, forget) {
  const title = (message.subject || message.text).slice(0, 200) || "(empty)";
  const origin = [message.sender, WHEN.format(new Date(learnedAt))].filter(Boolean).join(" · ");
  const summary = element(
    "summary",
    {},
    element("span", { dir: "auto" }, title),
    element("small", { className: "muted" }, origin),
  );
  const button = { className: "quiet", ariaLabel: `Forget: ${title}`, onclick: () => forget(id) };
  return element(
    "li",
    {},
    element("span", { className: `tag ${label}` }, label),
    element("details", {}, summary, element("p", { dir: "auto" }, message.text)),
    element("button", button, "Forget"),
  );
}
