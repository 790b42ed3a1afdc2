// Starting the page, on the data in it or else on its server's.

import { fill, h, notice } from "./dom.js";
import { fileSource } from "./file.js";
import { header } from "./header.js";
import { router } from "./router.js";
import { serverSource } from "./server.js";

async function start(main) {
  const data = JSON.parse(document.getElementById("data").textContent);
  const source = data ? fileSource(data) : await serverSource();
  const bar = header(source.overview, main);
  const views = router(source, main, bar);
  main.before(bar.element);
  history.scrollRestoration = "manual";
  addEventListener("hashchange", views.follow);
  addEventListener("keydown", (event) => press(event, { ...views.keys(), "?": bar.showHelp }));
  await views.follow();
}

function press(event, keys) {
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  const takesAll = event.target.closest("input:not([type=checkbox]), .filters select, dialog");
  const takesArrow = event.key.startsWith("Arrow") && event.target.closest("select, .whole-texts");
  if (isShortcut || takesAll || takesArrow || event.defaultPrevented || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
}

const main = document.body.appendChild(h("main", { tabindex: -1 }));
start(main).catch((error) => fill(main, notice(error.message)));
