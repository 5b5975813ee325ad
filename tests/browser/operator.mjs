// What an operator does in the console.
import { readFile } from "node:fs/promises";
import { openPage, startDemo } from "./harness.mjs";
import { followConsoleLink } from "./visitor.mjs";

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const link = (within, name) => within.getByRole("link", { name, exact: true });
export const card = (page, name) =>
  page.locator(".card", { has: page.getByRole("heading", { name, exact: true }) });
export const rows = (within) => within.locator("tbody tr").allInnerTexts();
export const title = (page) => page.getByRole("heading", { level: 1 }).innerText();

/** Waits for the page that `action` leads to, so that nothing is read from the one before. */
export const load = (page, action) => Promise.all([page.waitForEvent("load"), action()]);
export const follow = (control) => load(control.page(), () => control.click());
export const go = (page, section) => follow(link(page.getByRole("navigation", { name: "Console" }), section));

export async function openConsole(t, { args, ...options } = {}) {
  const demo = await openPage(t, await startDemo(t, args), options);
  const page = await followConsoleLink(demo);
  await page.waitForLoadState();
  await follow(button(page, "Sign in"));
  return { demo, page };
}

/** Fills in fields by the start of their captions, and presses a button. */
export async function submit(page, name, fields) {
  for (const [caption, value] of Object.entries(fields)) {
    const field = page.locator("form").getByLabel(new RegExp(`^${caption}`));
    await (typeof value === "string" ? field.fill(value) : field.selectOption(value));
  }
  await follow(button(page, name));
}

export async function download(page, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return (await readFile(await file.path(), "utf8")).trim().split("\n");
}

export async function complain(turn, comment) {
  const dialog = turn.page().getByRole("dialog");
  await button(turn, "Not helpful").first().click();
  await dialog.getByRole("textbox").fill(comment);
  await dialog.locator(".primary").click();
  await dialog.waitFor({ state: "hidden" });
}
