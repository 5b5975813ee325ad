// The console's reports and forms, on a desktop, and on a phone in dark mode.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, assertNoSidewaysScroll, folderOf } from "./harness.mjs";
import {
  button,
  card,
  complain,
  download,
  follow,
  go,
  link,
  openConsole,
  rows,
  submit,
} from "./operator.mjs";
import { followConsoleLink, suggest, type } from "./visitor.mjs";

const SCREENS = { desktop: {}, "dark phone": { viewport: PHONE, colorScheme: "dark" } };
const QUESTION = "How do I rent a zeppelin?";

/** Documents are examined in the background. */
async function reloadUntil(page, text) {
  for (let tries = 0; (await page.getByText(text).count()) === 0; tries++) {
    assert.ok(tries < 120, `${text} never shows`);
    await page.waitForTimeout(500);
    await page.reload();
  }
}

for (const [screen, options] of Object.entries(SCREENS)) {
  test(`${screen}: a contradiction shows side by side and in the reply, until it is dismissed`, async (t) => {
    const folder = await folderOf(t, {
      "handbook.md":
        "---\nauthor: Priya Zephyr\n---\n# Handbook\n\nEmployees who resign must give 15 days of written notice to their manager.",
      "checklist.md": "# Checklist\n\nIf you resign, give your manager two weeks of written notice.",
      "kiln.md": "# Kiln safety\n\nNext review: March 2021\n\nLet the kiln cool.",
      "broken.xlsx": "PK\u0003\u0004 and nothing more",
    });
    const { demo, page } = await openConsole(t, { args: ["--docs", folder], ...options });
    await go(page, "Content");
    await reloadUntil(page, "two weeks");
    const pair = card(page, "Contradictions");
    assert.match(await pair.innerText(), /two weeks[^]*Priya Zephyr[^]*15 days/);
    const [left, right] = await Promise.all(
      (await pair.locator(".sides > div").all()).map((side) => side.boundingBox()),
    );
    assert.equal(left.y === right.y, screen === "desktop");
    assert.match(await card(page, "Stale documents").innerText(), /due by 2021-03-31/);
    assert.match(await card(page, "Not read").innerText(), /because it is damaged/);
    await assertNoSidewaysScroll(page);
    const turn = await type(demo, "How many days of written notice must employees who resign give?");
    assert.match(await turn.innerText(), /15 days[^]*different figure[^]*two weeks/);

    await follow(button(pair, "Dismiss"));
    assert.equal(await pair.locator(".empty").count(), 1);
    await follow(link(page, "See what has been dismissed"));
    await follow(button(pair, "Restore"));
    await go(page, "Content");
    assert.match(await pair.innerText(), /two weeks/);
  });

  test(`${screen}: usage is charted and exported, and the lists are filtered and named`, async (t) => {
    const { demo, page } = await openConsole(t, options);
    await complain(await suggest(demo, "A question"), "Too short.");
    await type(demo, "Who invented it?");
    await suggest(demo, "Answered privately");
    await go(page, "Usage");
    assert.deepEqual((await page.locator(".stat strong").allInnerTexts()).slice(0, 2), ["3", "2"]);
    assert.ok(await card(page, "Questions a day").locator("rect.room").isVisible());
    assert.doesNotMatch(await page.locator("main").textContent(), /Jonas|Mara/);
    await assertNoSidewaysScroll(page);
    assert.match((await download(page, "Export CSV")).join(), /total,[^,]+,questions,3/);
    await submit(page, "Show", { From: "2020-01-01", To: "2020-03-31" });
    assert.equal(await page.locator(".stat strong").first().innerText(), "0");

    await go(page, "Gaps");
    assert.match(
      (await rows(page)).join(),
      /Who invented it\?\s+After How long is parental leave\?[^]*Too short[^]*The reply[^]*weeks/,
    );
    await assertNoSidewaysScroll(page);
    await go(page, "Audit");
    await submit(page, "Filter", { Asked: "Jonas Mistral" });
    assert.match((await rows(page)).join(), /parental leave/);
    await go(page, "Documents");
    await submit(page, "Search", { Status: { label: "Superseded" } });
    await reloadUntil(page, "On-call policy 2023.md");
    assert.equal((await rows(page)).length, 1);
    await page.goto(new URL("/documents?label=zzz", page.url()).href);
    assert.match(await page.getByRole("alert").innerText(), /zzz/);

    await go(page, "Rehearse");
    const question = "What did a week of on-call duty pay in 2023?";
    await submit(page, "Rehearse", {
      Question: question,
      "Asked by": "Mara Cirrus",
      Room: { label: "Finance" },
    });
    const reply = card(page, "The room gets").locator(".message");
    assert.match(await reply.innerText(), /superseded/);
    assert.ok((await reply.boundingBox()).y < page.viewportSize().height - 100, "the reply is in view");
    await assertNoSidewaysScroll(page);
  });

  test(`${screen}: an answer outlasts its session, closes only its own question, and keeps its last day`, async (t) => {
    const { demo, page } = await openConsole(t, options);
    for (const question of ["How do I rent a purple zeppelin?", QUESTION]) await type(demo, question);
    const lastDay = new Date(Date.now() + 7 * 86_400_000).toISOString().slice(0, 10);
    await go(page, "Gaps");
    await follow(link(page, "Answer this"));
    const fields = { Answer: "From Osprey.", Owner: "Priya Zephyr", "Use it until": lastDay };
    await submit(page, "Keep this answer", {
      ...fields,
      Readers: "group:11111111-2222-3333-4444-555555555555",
    });
    assert.match(await page.getByRole("alert").innerText(), /no such group/);

    await page.context().clearCookies();
    await submit(page, "Keep this answer", { Readers: "Finance\nJonas Mistral" });
    assert.equal(await page.getByLabel("Your answer").inputValue(), "From Osprey.");
    await assertNoSidewaysScroll(page);
    const tab = await followConsoleLink(demo);
    await tab.waitForLoadState();
    await follow(button(tab, "Sign in"));
    await follow(button(page, "Send it again"));
    assert.match((await rows(page))[0], /Priya Zephyr\s+Finance\s+Jonas Mistral/);

    await follow(link(page, QUESTION));
    await submit(page, "Save and confirm", { Answer: "From Osprey Ltd." });
    assert.match((await rows(page))[0], new RegExp(`Osprey Ltd[^]*Until ${lastDay}`));
    await go(page, "Gaps");
    assert.doesNotMatch((await rows(page)).join(), /rent a zeppelin/);
    assert.match((await rows(page)).join(), /purple/);
  });
}
