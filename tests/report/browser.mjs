// Opens report pages in headless Chromium, at a laptop's and a phone's width and in print, and
// fails on anything that a reader would trip over. Screenshots go beside each page.
//
// Usage: NODE_PATH=<folder with playwright-core> CHROMIUM=<program> node browser.mjs PAGE...

import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const { chromium } = createRequire(import.meta.url)("playwright-core");

const MOST_BYTES = 2e6;
const VIEWS = [
  { name: "laptop", width: 1280, height: 800, media: "screen" },
  { name: "phone", width: 360, height: 740, media: "screen" },
  { name: "print", width: 718, height: 1040, media: "print" },
];

// Runs in the page.
function layoutFaults() {
  const LEAST_TEXT_PIXELS = 7.5;
  const faults = [];
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  if (document.querySelector("script, img, iframe, link")) faults.push("an active or linked element");
  const verdict = document.querySelector(".verdict");
  if (verdict?.getBoundingClientRect().top > innerHeight / 2) faults.push("the verdict is not first");
  const figures = document.querySelectorAll("svg");
  if (figures.length === 0) faults.push("no figures");
  for (const figure of figures) {
    const name = figure.querySelector("title").textContent;
    const frame = figure.getBoundingClientRect();
    const pixels = (figure.getAttribute("font-size") * frame.width) / figure.viewBox.baseVal.width;
    if (pixels < LEAST_TEXT_PIXELS) faults.push(`${name}: text of ${pixels.toFixed(1)} px`);
    const seen = [];
    for (const text of figure.querySelectorAll("text")) {
      const box = text.getBoundingClientRect();
      if (box.left < frame.left - 1 || box.right > frame.right + 1 || box.bottom > frame.bottom + 1)
        faults.push(`${name}: "${text.textContent}" is cut off`);
      if (seen.some((other) => overlap(box, other)))
        faults.push(`${name}: "${text.textContent}" overlaps other text`);
      seen.push(box);
    }
  }
  return faults;
}

const files = process.argv.slice(2);
if (files.length === 0) throw new Error("name at least one page");
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
for (const file of files) {
  const url = pathToFileURL(file).href;
  const bytes = statSync(file).size;
  const faults = bytes < MOST_BYTES ? [] : [`${bytes} bytes`];
  const page = await browser.newPage({ offline: true });
  page.on("request", (request) => request.url() === url || faults.push(`asks for ${request.url()}`));
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  await page.goto(url);
  for (const { name, width, height, media } of VIEWS) {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ media });
    faults.push(...(await page.evaluate(layoutFaults)).map((fault) => `${name}: ${fault}`));
    const clip = { x: 0, y: 0, width, height: 4 * height };
    await page.screenshot({ path: `${file}.${name}.png`, fullPage: true, clip });
  }
  await page.close();
  console.log(`${faults.length ? "FAILED" : "ok"} ${file} (${bytes} bytes)`);
  for (const fault of faults.slice(0, 10)) console.log(`  ${fault}`);
  if (faults.length) process.exitCode = 1;
}
await browser.close();
