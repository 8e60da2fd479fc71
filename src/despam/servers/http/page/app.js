// Connects the controls to the server.

import { Unauthorised, call, setToken, takeTokenFromLink, token } from "./api.js";
import { byId } from "./dom.js";
import { hideStore, showStore, turnPage } from "./store.js";
import { showVerdict } from "./verdict.js";

const MAIL = "message/rfc822";
const HEADER = /^(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*){2,}\n/;

let shown = null; // The message on show, and its verdict.
let queue = Promise.resolve();

// Actions run one after another, so that a slow answer never overwrites a newer one.
function act(action) {
  queue = queue.then(async () => {
    byId("problem").hidden = true;
    try {
      await action();
    } catch (error) {
      if (error instanceof Unauthorised) {
        await signIn(null);
        byId("token").focus();
      }
      byId("problem").textContent = error.message;
      byId("problem").hidden = false;
    }
  });
}

async function signIn(value) {
  setToken(value);
  byId("unlock").hidden = Boolean(value);
  byId("lock").hidden = !value;
  if (value) await showStore(forgetExample);
  else hideStore();
}

async function check(message, earlier) {
  const found = await call("POST", "explain", message);
  shown = { message, found };
  showVerdict(found, earlier);
}

function checkNew(message) {
  act(async () => {
    await check(message);
    byId("undo").hidden = true;
    byId("result").scrollIntoView({ block: "nearest" });
  });
}

function checkTyped() {
  const typed = byId("message").value.trimStart();
  if (!typed) return byId("message").focus();
  const isMail = /^(?:from|received|message-id):/im.test(HEADER.exec(typed)?.[0] ?? "");
  checkNew(new Blob([typed], { type: isMail ? MAIL : "text/plain" }));
}

function checkFile(file) {
  if (!file) return;
  byId("message").value = "";
  checkNew(new Blob([file], { type: file.name.endsWith(".txt") ? "text/plain" : MAIL }));
}

async function showChange(canUndo) {
  if (shown) await check(shown.message, shown.found);
  byId("undo").hidden = !canUndo;
  await showStore(forgetExample);
}

function forgetExample(id) {
  act(async () => {
    await call("DELETE", `examples/${id}`);
    await showChange(false);
    byId("taught-title").focus({ preventScroll: true });
  });
}

function on(target, type, handle) {
  target.addEventListener(type, (event) => {
    event.preventDefault();
    handle(event);
  });
}

on(byId("ask"), "submit", checkTyped);
byId("message").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) checkTyped();
});
for (const button of document.querySelectorAll("[data-sample]")) {
  on(button, "click", () => {
    byId("message").value = button.dataset.sample;
    byId("message").focus();
    checkTyped();
  });
}

on(byId("browse"), "click", () => byId("file").click());
on(byId("file"), "change", ({ target }) => {
  checkFile(target.files[0]);
  target.value = "";
});
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("ask").classList.toggle("dropping", type === "dragover");
    if (type === "drop") checkFile(event.dataTransfer.files[0]);
  });
}

for (const button of document.querySelectorAll("[data-label]")) {
  on(button, "click", () =>
    act(async () => {
      await call("POST", `learn?label=${button.dataset.label}`, shown.message);
      turnPage(-Infinity);
      await showChange(true);
    }),
  );
}
on(byId("undo"), "click", () =>
  act(async () => {
    await call("POST", "forget", shown.message);
    document.querySelector("[data-label]").focus();
    await showChange(false);
  }),
);

for (const [id, pages] of [["newer", -1], ["older", 1]]) {
  on(byId(id), "click", () =>
    act(async () => {
      turnPage(pages);
      await showStore(forgetExample);
    }),
  );
}

on(byId("unlock"), "submit", () => {
  const typed = byId("token").value.trim();
  byId("token").value = "";
  act(() => signIn(typed));
});
on(byId("lock"), "click", () => act(() => signIn(null)));

function start() {
  takeTokenFromLink();
  act(() => signIn(token()));
}
addEventListener("hashchange", start);
start();
