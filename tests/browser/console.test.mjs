// The console, used as an operator would, filled by the demo's own activity.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import {
  PHONE,
  assertNoSidewaysScroll,
  folderOf,
  hasFocus,
  htmlDocument,
  openPage,
  startDemo,
} from "./harness.mjs";
import {
  button,
  card,
  complain,
  download,
  follow,
  go,
  link,
  load,
  openConsole,
  rows,
  submit,
  title,
} from "./operator.mjs";
import { followConsoleLink, suggest, type } from "./visitor.mjs";

const SECTIONS = [
  "Overview",
  "Documents",
  "Oversharing",
  "Gaps",
  "Verified",
  "Content",
  "Rooms",
  "Rehearse",
  "Usage",
  "Audit",
];
const LABELS = fileURLToPath(new URL("../../data/labels.json", import.meta.url));
const MARA = "mara.cirrus@example.com";
const TOMAS = "tomas.nimbus@example.com";
const JONAS = "jonas.mistral@example.com";
const MARGIN = "What was the gross margin in the third quarter?";

test("a link signs in once, and signing out closes every page", async (t) => {
  const page = await followConsoleLink(await openPage(t, await startDemo(t)));
  const address = page.url();
  await page.reload();
  await follow(button(page, "Sign in"));
  assert.equal(await title(page), "Overview");

  const cookies = await page.context().cookies();
  await follow(button(page, "Sign out"));
  await page.context().addCookies(cookies);
  for (const path of ["/documents/1", "/", ...SECTIONS.slice(1).map((name) => `/${name.toLowerCase()}`)]) {
    assert.equal((await page.goto(new URL(path, address).href)).status(), 401, path);
  }

  await page.goto(address);
  await follow(button(page, "Sign in"));
  assert.match(await page.locator("main").innerText(), /used already/);
});

test("a double click on a slow network signs in", async (t) => {
  const page = await followConsoleLink(await openPage(t, await startDemo(t)));
  const network = await page.context().newCDPSession(page);
  await network.send("Network.enable");
  await network.send("Network.emulateNetworkConditions", {
    offline: false,
    latency: 300,
    downloadThroughput: -1,
    uploadThroughput: -1,
  });
  const { x, y } = await button(page, "Sign in").boundingBox();
  await page.mouse.dblclick(x + 10, y + 10, { delay: 60 });
  await page.getByRole("heading", { name: "Overview", level: 1 }).waitFor();
});

test("the overview charts the questions and votes, and leads to what is overshared", async (t) => {
  const { demo, page } = await openConsole(t);
  assert.equal(await card(page, "Questions a day").locator(".empty").count(), 1);
  await complain(await suggest(demo, "Answered in the room"), "Too low.");
  for (const name of ["Answered privately", "Above the ceiling", "Not found: ask an expert"])
    await suggest(demo, name);

  await page.reload();
  assert.deepEqual((await page.locator(".stat strong").allInnerTexts()).slice(0, 2), ["4", "75%"]);
  const chart = (name) => card(page, name).getByRole("group");
  for (const outcome of ["room", "private", "none"]) {
    assert.ok(await chart("Questions a day").locator(`rect.${outcome}`).first().isVisible(), outcome);
  }
  assert.ok(await chart("Answer time").isVisible());
  assert.match(await chart("Documents by label").textContent(), /Highly Confidential1/);
  assert.match(await chart("Feedback").textContent(), /Thumbs up0Thumbs down1/);
  assert.match((await rows(card(page, "Sources"))).join(), /public\s+In sync[^]*staff\s+In sync/);

  await follow(card(page, "Needs attention").getByRole("link", { name: /sensitive/ }));
  assert.equal(await title(page), "Oversharing");
  await follow(page.getByRole("row", { name: /Highly Confidential.*Every member/ }).getByRole("link"));
  assert.deepEqual(await page.locator("td .muted").allInnerTexts(), ["project-nightjar.docx"]);
  await go(page, "Oversharing");
  await follow(card(page, "Unlabelled beside labelled").getByRole("link"));
  assert.deepEqual(await page.locator("td .muted").allInnerTexts(), ["office-guide.md"]);
});

test("documents are found by words, source, label and state", async (t) => {
  const { page } = await openConsole(t);
  const found = async (fields) => {
    await go(page, "Documents");
    await submit(page, "Search", fields);
    return page.locator("td .muted").allInnerTexts();
  };
  assert.deepEqual(await found({ Title: "KESTREL" }), ["finance/kestrel-funding.docx", "project-kestrel.md"]);
  assert.deepEqual(await found({ Title: "kestrel", Label: { label: "General" } }), ["project-kestrel.md"]);
  assert.equal(await page.getByLabel("Title").inputValue(), "kestrel");
  assert.equal((await found({ Source: { label: "public" }, State: { label: "Indexed" } })).length, 3);
  assert.deepEqual(await found({ State: { label: "Held" } }), []);
});

test("a document's page explains it, and its button takes an answer back", async (t) => {
  const { demo, page } = await openConsole(t);
  const message = (await suggest(demo, "Answered in the room")).locator(".listener .message");
  await go(page, "Documents");
  await follow(link(page, "Travel policy"));
  assert.match(await card(page, "Label and readers").innerText(), /General\s+from the file[^]*members/);
  assert.match(await card(page, "Passages").innerText(), /165 euros/);
  assert.match((await rows(page)).join(), /In the room[^]*Lisbon/);

  await button(page, "Recall 1 room answer").click();
  assert.ok(await hasFocus(page.getByRole("checkbox")), "the recall waits to be confirmed");
  assert.match(await message.innerText(), /165 euros/);
  await page.getByRole("checkbox").check();
  await follow(button(page, "Recall 1 room answer"));
  await message.getByText("Edited").waitFor();
  assert.doesNotMatch(await message.textContent(), /165 euros/);
  assert.equal(await message.locator(".marker, .sources, .label").count(), 0);

  await demo.locator(".why", { hasText: "recalled" }).waitFor();
  await page.reload();
  assert.match((await rows(page)).join(), /recalled/);
  await follow(link(page, "travel-policy.md").first());
  assert.equal(await page.getByRole("button", { name: /^Recall/ }).count(), 0);
});

test("gaps groups the misses, lists a thumbs-down, and exports both", async (t) => {
  const { demo, page } = await openConsole(t);
  await type(demo, "Zeppelin mooring?");
  await type(demo, "Sabbaticals possible?");
  await suggest(demo, "Not found: ask an expert");
  await complain(await type(demo, "Who approves parental leave?"), "It leaves out adoption.");

  await go(page, "Gaps");
  const [first, second] = await rows(card(page, "Unanswered questions"));
  assert.match(first, /sabbaticals[^]*\s2\s+2\s/);
  assert.match(second, /Zeppelin[^]*\s1\s+1\s/);
  assert.match((await rows(page)).at(-1), /Thumbs down[^]*adoption[^]*parental-leave\.docx/);

  const lines = await download(page, "Export as questions for citewell eval");
  assert.match(
    lines.map((line) => JSON.parse(line).question).join("|"),
    /^([^|]+possible\?\|){2}Zeppelin mooring\?\|Who approves parental leave\?$/,
  );
  await go(page, "Audit");
  assert.match((await rows(page))[0], /exported the gaps/);
});

test("a rehearsal says who gets what and why, sends nothing, and is audited", async (t) => {
  const { page } = await openConsole(t);
  await go(page, "Rehearse");
  await submit(page, "Rehearse", { Question: MARGIN, "Asked by": MARA, Others: TOMAS });
  const room = card(page, "The room gets");
  await room.getByText("The message that Teams would get").click();
  assert.match(JSON.parse(await room.locator("pre").innerText()).text, /43\.5/);

  await submit(page, "Rehearse", { Others: `${TOMAS}\n${JONAS}` });
  assert.doesNotMatch(await room.textContent(), /43\.5/);
  assert.match(await card(page, "The asker also gets, privately").innerText(), /Finance[^]*43\.5/);
  assert.match((await rows(page))[0], /Private only\s+Not a reader: jonas\S+\s*$/);

  await follow(page.locator("td a").first());
  await page.goBack();
  await card(page, "The asker also gets, privately").waitFor();

  await submit(page, "Rehearse", { "Asked by": JONAS, Others: "" });
  assert.doesNotMatch(await page.locator("main").textContent(), /43\.5/);
  await submit(page, "Rehearse", { "Asked by": "nobody@example.com" });
  assert.match(await page.getByRole("alert").innerText(), /nobody@example\.com/);

  await go(page, "Audit");
  assert.deepEqual(await page.locator("td .state").allInnerTexts(), Array(4).fill("Operator"));
  assert.match((await rows(page))[0], /gross margin[^]*rehearsed as/);
});

test("the audit is filtered by document, person, label and day, and exports what it shows", async (t) => {
  const { demo, page } = await openConsole(t);
  for (const name of ["Answered in the room", "A room of readers", "A question"]) await suggest(demo, name);
  const found = async (fields) => {
    await go(page, "Audit");
    await submit(page, "Filter", fields);
    return page.locator("td:last-child a").allInnerTexts();
  };
  assert.deepEqual(await found({ Document: "travel-policy.md" }), ["travel-policy.md"]);
  assert.deepEqual(await found({ Label: { label: "General" } }), ["parental-leave.docx", "travel-policy.md"]);
  assert.deepEqual(await found({ To: "2020-01-01" }), []);
  assert.deepEqual(await found({ Asked: TOMAS, From: "2020-01-01" }), [
    "finance/third-quarter-results.pdf",
    "travel-policy.md",
  ]);

  const [, ...lines] = await download(page, "Export CSV");
  assert.equal(lines.filter((line) => /^"\d{4}-/.test(line)).length, 2);
  assert.match(lines.join(), /gross margin.*Lisbon/s);
  await found({ Document: "no-such-file.md" });
  assert.match(await page.getByRole("alert").innerText(), /no-such-file\.md/);
  await go(page, "Audit");
  assert.match((await rows(page))[0], /exported the audit/);
});

test("HTML and script show as text on every page, within a phone's width", async (t) => {
  const markup = `"'><img src=x onerror=alert(1)>`;
  const script = "</textarea><script>alert(2)</script>";
  const [heading, file, held] = [`${markup} ${"Zeppelin".repeat(8)}`, `${markup}.html`, `${markup}.md`];
  const folder = await folderOf(t, {
    [file]: htmlDocument(heading, `The zeppelin mooring mast takes ${script} at dawn.`),
    [held]: "---\nsensitivity_label: <b>Secret</b>\n---\nNot to be read.",
  });
  const { demo, page } = await openConsole(t, {
    args: ["--docs", folder, "--labels", LABELS],
    viewport: PHONE,
  });
  const question = "What does the zeppelin mooring mast take?";
  await complain(await type(demo, question), script);
  await type(demo, "Are <b>sabbaticals</b> possible for gardeners and beekeepers?");

  const shows = async (...texts) => {
    for (const summary of await page.locator("summary").all()) await summary.click();
    const shown = await page.locator("main").innerText();
    for (const text of texts) assert.ok(shown.includes(text), `${page.url()} lacks ${text}`);
    assert.equal(await page.locator("script, img, b").count(), 0);
    await assertNoSidewaysScroll(page);
  };
  for (const [section, ...texts] of [
    ["Overview", "1 document held"],
    ["Oversharing", held, "<b>Secret</b>"],
    ["Gaps", "<b>sabbaticals</b>", script, file],
    ["Audit", "<b>sabbaticals</b>", file],
    ["Documents", heading, file, held],
  ]) {
    await go(page, section);
    await shows(...texts);
  }
  await submit(page, "Search", { Title: markup });
  assert.equal(await page.getByLabel("Title").inputValue(), markup);
  await follow(link(page, heading));
  await shows(heading, file, script);
  await go(page, "Oversharing");
  await follow(link(page, held));
  await shows(held, "It is held, because");

  await go(page, "Rehearse");
  await submit(page, "Rehearse", { Question: question, "Asked by": MARA, Others: JONAS });
  await shows(heading, file, script);
  await submit(page, "Rehearse", { Others: script });
  await shows(script);
});

test("oversharing lists a label id that the catalogue lacks", async (t) => {
  const id = "00000000-0000-4000-8000-000000000001";
  const folder = await folderOf(t, { "plan.md": `---\nsensitivity_label: ${id}\n---\nThe plan.` });
  const { page } = await openConsole(t, { args: ["--docs", folder, "--labels", LABELS] });
  await go(page, "Oversharing");
  assert.match(await card(page, "Unknown labels").innerText(), new RegExp(id));
});

test("no page of the sample overflows a phone's width", async (t) => {
  const { demo, page } = await openConsole(t, { viewport: PHONE, colorScheme: "dark" });
  await complain(await suggest(demo, "Answered privately"), "Which quarter?");
  for (const section of SECTIONS) {
    await go(page, section);
    await assertNoSidewaysScroll(page);
  }
  await follow(page.locator("td a").first());
  await assertNoSidewaysScroll(page);
});

test("the keyboard alone signs in, finds a document and signs out", async (t) => {
  const page = await followConsoleLink(await openPage(t, await startDemo(t)));
  const enter = () => load(page, () => page.keyboard.press("Enter"));
  const tabTo = async (control) => {
    for (let presses = 0; !(await hasFocus(control)); presses++) {
      assert.ok(presses < 30, `Tab doesn't reach ${control}`);
      await page.keyboard.press("Tab");
    }
    assert.equal(await control.evaluate((element) => getComputedStyle(element).outlineStyle), "solid");
  };
  await page.waitForLoadState();
  await page.locator("button:focus").waitFor();
  await enter();
  await tabTo(link(page, "Documents"));
  await enter();
  await tabTo(page.getByLabel("Title"));
  await page.keyboard.type("travel");
  await enter();
  await tabTo(link(page, "Travel policy"));
  await enter();
  assert.equal(await title(page), "Travel policy");
  await tabTo(button(page, "Sign out"));
  await enter();
  assert.equal(await title(page), "Sign in");
});

test("a gap is answered, sent to a desk or marked done, and leaves the list", async (t) => {
  const { demo, page } = await openConsole(t);
  for (const question of ["Zeppelin mooring?", "Are sabbaticals possible?", "Any beehives?"])
    await type(demo, question);
  const gap = (words) => page.getByRole("row", { name: new RegExp(`^[^?]*${words}`) });
  await go(page, "Gaps");
  await follow(link(gap("Zeppelin"), "Answer this"));
  await submit(page, "Keep this answer", { Answer: "On the roof.", Owner: MARA, Readers: "staff" });
  assert.match(await page.getByRole("alert").innerText(), /no such group or person as `staff`/);
  await submit(page, "Keep this answer", { Readers: "members" });
  assert.match((await rows(page))[0], /Zeppelin mooring\?[^]*On the roof[^]*Mara Cirrus[^]*In use/);

  await go(page, "Gaps");
  await follow(link(gap("sabbaticals"), "Send to a desk"));
  await follow(button(page, "Send"));
  assert.match((await rows(card(page, "Latest tickets")))[0], /sabbaticals[^]*People desk\s+Open/);
  await go(page, "Gaps");
  await follow(button(gap("beehives"), "Done"));
  assert.deepEqual(await rows(page), []);

  await go(page, "Verified");
  await follow(link(page, "Zeppelin mooring?"));
  await page.getByRole("checkbox").check();
  await follow(button(page, "Remove"));
  assert.deepEqual(await rows(card(page, "Verified answers")), []);
});
