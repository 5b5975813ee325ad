// Starts the built binary's demo and a headless Chromium, and ends both after the tests.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { chromium } from "playwright-core";

const START_LIMIT_MS = 60_000;
const STOP_LIMIT_MS = 10_000;
const ACTION_LIMIT_MS = 20_000;
const CHROMIUM_NAMES = ["chromium", "chromium-browser", "google-chrome"];
const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export const DESKTOP = { width: 1440, height: 900 };
export const PHONE = { width: 360, height: 740 };

let launched;
after(async () => (await launched)?.close());

function browser() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const executablePath = CHROMIUM_NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(
    existsSync,
  );
  assert.ok(executablePath, "Install Chromium, and put it on PATH.");
  return (launched ??= chromium.launch({ executablePath, args: CHROMIUM_FLAGS }));
}

async function stop(child) {
  if (!child.pid || child.exitCode !== null || child.signalCode !== null) return;
  const timer = setTimeout(() => child.kill("SIGKILL"), STOP_LIMIT_MS);
  child.kill();
  await once(child, "exit");
  clearTimeout(timer);
}

/** Runs the binary for the length of test `t`, and gives the first match of `ready` in what it prints. */
function start(t, args, ready) {
  const binary = process.env.CITEWELL_BIN;
  assert.ok(binary, "Set CITEWELL_BIN to the absolute path of the built citewell binary.");
  const env = { ...process.env, CLIENT_SECRET: "unused" };
  const child = spawn(binary, args, { env, stdio: ["ignore", "pipe", "pipe"] });
  t.after(() => stop(child));

  let log = "";
  return new Promise((resolve, reject) => {
    const fail = (what) => reject(new Error(`citewell ${args[0]} ${what}.\n${log}`));
    setTimeout(() => fail("wasn't ready in time"), START_LIMIT_MS).unref();
    child.on("error", (error) => fail(`didn't start: ${error.message}`));
    child.on("close", (code) => fail(`exited with ${code}`));
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        log += `${line}\n`;
        const match = ready.exec(line);
        if (match) resolve(match[0]);
      });
    }
  });
}

/** Gives the demo's address. */
export const startDemo = (t, args = []) =>
  start(
    t,
    ["demo", "--port", "0", "--engine", "keyword", ...args],
    /http:\/\/127\.0\.0\.1:\d+\/(\S*\/)?(?=\s|$)/,
  );

export const startServer = (t, config) => start(t, ["serve", "--config", config], /"message":"ready"/);

/**
 * Opens a page in a fresh profile. Test `t` fails if a page of that profile throws, breaks its content security
 * policy, or opens an alert.
 */
export async function openPage(t, url, options = {}) {
  const context = await (
    await browser()
  ).newContext({ viewport: DESKTOP, reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(ACTION_LIMIT_MS);
  const faults = [];
  context.on("weberror", (event) => faults.push(event.error().message));
  context.on("console", (message) => {
    if (/Content.Security.Policy/i.test(message.text())) faults.push(message.text());
  });
  context.on("dialog", (dialog) => {
    faults.push(`${dialog.type()}: ${dialog.message()}`);
    return dialog.dismiss();
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

/** A folder for `--docs` that lasts as long as test `t`. `files` has each file's text by its name. */
export async function folderOf(t, files) {
  const folder = await mkdtemp(join(tmpdir(), "citewell-docs-"));
  t.after(() => rm(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text);
  return folder;
}

/** A document that reads as exactly this title and text, markup and all. */
export function htmlDocument(title, text) {
  const escaped = (raw) => raw.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<!doctype html><title>${escaped(title)}</title><p>${escaped(text)}</p>`;
}

export const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);

export async function assertNoSidewaysScroll(page) {
  const excess = await page.evaluate(
    () => document.documentElement.scrollWidth - document.documentElement.clientWidth,
  );
  assert.equal(excess, 0, `${page.url()} is wider than the window`);
}
