// browser.mjs WAY CHROMIUM: serves a copy of examples/web, makes attempts in it, and prints what each visit showed.
import { readFileSync, writeFileSync } from "node:fs";
import * as esbuild from "esbuild";
import { chromium } from "playwright-core";
import * as vite from "vite";

const [way, executablePath] = process.argv.slice(2);
const [quiet, local] = [{ logLevel: "error" }, { host: "127.0.0.1", port: 0 }];
const html = readFileSync("index.html", "utf8");

/** Serves this folder's files as they are, with `page` beside the pack. */
async function serve(page, options = {}) {
  writeFileSync(`public/${way}.html`, page);
  const context = await esbuild.context({ outdir: "public", ...quiet, ...options });
  const { port } = await context.serve({ servedir: ".", ...local });
  return `http://${local.host}:${port}/public/${way}.html`;
}

/** Each way to serve the page gives its address. */
const WAYS = {
  async vite() {
    await vite.build(quiet);
    return (await vite.preview({ ...quiet, preview: local })).resolvedUrls.local[0];
  },
  "vite-dev": async () => (await (await vite.createServer({ ...quiet, server: local })).listen()).resolvedUrls.local[0],
  esbuild() {
    const contents = 'import { init } from "rankle"; import wasm from "rankle/rankle.wasm"; await init(wasm); await import("./main.js");';
    const options = { stdin: { contents, resolveDir: "." }, bundle: true, format: "esm", loader: { ".wasm": "file" } };
    return serve(html.replace("./main.js", "./stdin.js"), options);
  },
  unbundled() {
    const map = '<script type="importmap">{ "imports": { "rankle": "/node_modules/rankle/rankle.js" } }</script>';
    return serve(html.replace("<script", `${map}<script`).replace("./main.js", "/main.js"));
  },
};

const address = await WAYS[way]();
const browser = await chromium.launch({ executablePath });
const context = await browser.newContext();
const ready = (page) => page.locator("button:enabled").waitFor();
const shown = async (page) => ({ words: Number(await page.textContent("#words")), sounds: await page.locator("#sounds li").allTextContents() });

async function visit(page, go) {
  const [errors, verdicts] = [[], []];
  page.on("pageerror", (error) => errors.push(error.message));
  await go();
  await ready(page).catch((error) => Promise.reject(new Error(errors.join("\n") || error)));
  const before = await shown(page);
  for (let attempt = 0; attempt < 4; attempt++) {
    await page.click("button");
    await ready(page);
    verdicts.push(...(await page.locator("#verdicts li").allTextContents()));
    errors.push(...(await page.locator("#problem:not(:empty)").allTextContents()));
  }
  return { before, after: await shown(page), verdicts, errors };
}

const [page, tab] = [await context.newPage(), await context.newPage()];
const visits = [
  await visit(page, () => page.goto(address)),
  await visit(page, () => page.reload()),
  await visit(tab, () => tab.goto(address)),
  // The first tab has not seen what the other learnt.
  await visit(page, () => {}),
];
await browser.close();
process.stdout.write(JSON.stringify(visits), () => process.exit());
