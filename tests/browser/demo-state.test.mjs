// The demo's page under impatience, reloads, small windows and failures.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, assertNoSidewaysScroll, folderOf, hasFocus, openPage, startDemo } from "./harness.mjs";
import { answered, choose, relabel, suggest, type } from "./visitor.mjs";

const openDemo = async (t, options) => openPage(t, await startDemo(t), options);
const openWorld = (page) => page.getByText("Change the world and watch").click();

test("a question asked while the folder is being read gets its answer, and progress shows", async (t) => {
  const filler = "The depot opens at nine and closes at five. ".repeat(300);
  const files = Object.fromEntries(
    Array.from({ length: 400 }, (_, n) => [`depot-${n}.md`, `${n}. ${filler}`]),
  );
  const folder = await folderOf(t, { ...files, "zeppelin.md": "The zeppelin moors at the north mast." });
  const page = await openPage(t, await startDemo(t, ["--docs", folder]));
  page.setDefaultTimeout(120_000);
  await page.locator("#progress", { hasText: /[Rr]ead/ }).waitFor();
  assert.match(await (await type(page, "Where does the zeppelin moor?")).innerText(), /north mast/);
  await page.locator("#progress").waitFor({ state: "hidden" });
});

test("with a folder of one's own, the address without its secret shows nothing", async (t) => {
  const address = await startDemo(t, ["--docs", await folderOf(t, { "plan.md": "The plan is simple." })]);
  for (const path of ["/demo/state", "/files/documents/plan.md"]) {
    assert.ok(!(await fetch(new URL(path, address))).ok, path);
  }
});

test("a cited PDF is offered for relabelling, and lowering a label says what that means", async (t) => {
  const page = await openDemo(t);
  await suggest(page, "A room of readers");
  await openWorld(page);
  await page
    .locator("#relabel-document :checked", { hasText: /third.quarter/i })
    .waitFor({ state: "attached" });
  await suggest(page, "Answered in the room");
  await page.locator("#relabel-document :checked", { hasText: /travel/i }).waitFor({ state: "attached" });
  await relabel(page, "Confidential");
  await page.getByText("Citewell took back 1 answer.").waitFor();
  await page.locator("#relabel-current", { hasText: "Confidential" }).waitFor();
  await relabel(page, "General");
  await page.getByText(/never lowered.*doesn’t set who may read/).waitFor();
});

test("a vote, its comment and the language outlast a reload", async (t) => {
  const page = await openDemo(t);
  const dialog = page.getByRole("dialog");
  const thumb = page.getByRole("button", { name: "Not helpful" });
  await page.getByLabel("Teams language").selectOption("de");
  await suggest(page, "A question");
  await thumb.click();
  assert.equal(await dialog.locator(".primary").innerText(), "Senden");
  await dialog.getByRole("textbox").fill("Zu kurz.");
  await dialog.locator(".primary").click();
  await dialog.waitFor({ state: "hidden" });

  await page.reload();
  await page.getByRole("button", { name: "Not helpful", pressed: true }).click();
  assert.equal(await dialog.getByRole("textbox").inputValue(), "Zu kurz.");
  assert.equal(await page.getByLabel("Teams language").inputValue(), "de");
});

for (const viewport of [
  { width: 1366, height: 650 },
  { width: 1024, height: 700 },
]) {
  test(`a private answer is in view at ${viewport.width} by ${viewport.height}`, async (t) => {
    const page = await openDemo(t, { viewport });
    const turn = await suggest(page, "Answered privately");
    await page.waitForTimeout(300);
    const answer = await turn.locator('.asker [data-route="private"] .text').boundingBox();
    const pane = await page.getByRole("region", { name: "Conversation" }).boundingBox();
    assert.ok(pane.height >= 300, `the conversation is ${pane.height} high`);
    const bottom = Math.min(pane.y + pane.height, viewport.height);
    assert.ok(answer.y >= Math.max(pane.y, 0) && answer.y + 40 <= bottom, JSON.stringify({ answer, pane }));
  });
}

test("a source opens at its marked passage, without its front matter", async (t) => {
  const page = await openDemo(t, { viewport: PHONE, colorScheme: "dark" });
  await (await suggest(page, "Answered in the room")).locator(".asker .marker").first().focus();
  const link = await page.getByRole("link", { name: "Open the source" }).getAttribute("href");
  await page.goto(link);
  assert.match(await page.locator("mark").innerText(), /Lisbon is 165 euros/);
  assert.ok((await page.locator("mark").boundingBox()).y < PHONE.height);
  assert.doesNotMatch(await page.locator("main").innerText(), /sensitivity_label/);
  await assertNoSidewaysScroll(page);
});

test("a follow-up suggestion works after any other, and a double click asks once", async (t) => {
  const page = await openDemo(t);
  await page.locator(".suggestion", { hasText: "The version in force" }).dblclick();
  await answered(page, "What does a week of on-call duty pay?");
  assert.equal(await page.locator(".turn").count(), 1);
  const turn = await suggest(page, "Its follow-up");
  assert.match(await turn.locator(".source").first().innerText(), /parental/i);
});

test("a room keeps its last member", async (t) => {
  const page = await openDemo(t);
  const state = async () => (await page.request.get(new URL("/demo/state", page.url()).href)).json();
  const members = async () => (await state()).rooms.find(({ name }) => /Finance/.test(name)).members;
  const mara = (await state()).people.find(({ name }) => name.startsWith("Mara")).id;
  await choose(page, "Mara");
  await choose(page, "Finance");
  await openWorld(page);
  for (const person of [...(await members()).filter((id) => id !== mara), mara]) {
    await page.locator("#membership-person").selectOption(person);
    await Promise.all([page.waitForResponse(/demo\/member/), page.locator("#membership-submit").click()]);
  }
  assert.deepEqual(await members(), [mara]);
});

test("a banner shows code as code, can be dismissed, and goes when the demo is back", async (t) => {
  const page = await openDemo(t);
  const banner = page.locator("#problem");
  const ask = async () => {
    await page.getByLabel("Your question").fill("Anything?");
    await page.keyboard.press("Enter");
    await banner.waitFor();
  };
  await page.route("**/demo/ask", (route) => route.fulfill({ status: 500, body: "Run `citewell doctor`." }));
  await ask();
  assert.equal(await banner.locator("code").innerText(), "citewell doctor");
  await banner.getByRole("button", { name: "Dismiss" }).click();
  assert.ok(await banner.isHidden());

  await page.route("**/demo/*", (route) => route.abort());
  await ask();
  await page.locator("#offline").waitFor();
  await page.unrouteAll();
  await banner.waitFor({ state: "hidden" });
});

test("the question box is one Tab and one Enter away", async (t) => {
  const page = await openDemo(t);
  await page.locator(".welcome").waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.ok(await hasFocus(page.getByLabel("Your question")));
});
