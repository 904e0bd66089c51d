// Reads {path: state}, and prints {path: html}.
import { readFileSync } from "node:fs";
import { createSSRApp } from "vue";
import { createMemoryHistory } from "vue-router";
import { renderToString } from "vue/server-renderer";
import { build } from "./app.js";

async function render(states) {
  const pages = {};
  for (const path in states) {
    const { app, router } = build(createSSRApp, createMemoryHistory(), states);
    await router.push(path);
    pages[path] = await renderToString(app);
  }
  return pages;
}

render(JSON.parse(readFileSync(0, "utf8"))).then((pages) => console.log(JSON.stringify(pages)));
