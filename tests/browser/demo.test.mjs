// The demo's page, used as a visitor would, on the sample organisation in data/.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  PHONE,
  assertNoSidewaysScroll,
  folderOf,
  hasFocus,
  htmlDocument,
  openPage,
  startDemo,
} from "./harness.mjs";
import { answered, choose, followConsoleLink, relabel, suggest, type } from "./visitor.mjs";

const openDemo = async (t, options) => openPage(t, await startDemo(t), options);
const posted = (page, path) => page.waitForResponse((response) => response.url().endsWith(path));
const messages = (turn, pane, route) =>
  turn.locator(`.${pane} .message${route ? `[data-route="${route}"]` : ""}`);
const labelOf = (message) => message.locator("> header .label").innerText();

async function assertNeutral(message) {
  assert.equal(await message.count(), 1);
  assert.equal(await message.locator(".marker, .sources, .label").count(), 0);
}

test("an answer that the whole channel may read is given in it, cited and labelled", async (t) => {
  const page = await openDemo(t);
  const turn = await suggest(page, "Answered in the room");
  assert.equal(await page.getByRole("heading", { level: 1 }).innerText(), "Operations");
  assert.ok(await page.getByRole("radio", { name: /^Jonas/ }).isChecked());

  for (const pane of ["asker", "listener"]) {
    const message = messages(turn, pane);
    assert.equal(await message.getAttribute("data-route"), "room");
    assert.match(await message.locator(".text").innerText(), /Lisbon/);
    assert.equal(await labelOf(message), "General");
    assert.ok(await message.getByText("AI generated").isVisible());
    assert.ok(await message.locator(".marker").first().isVisible());
  }
  assert.ok(await turn.locator(".why").isVisible());

  await turn.getByText("The JSON that Teams would get").click();
  const [sent] = JSON.parse(await turn.locator("pre").innerText()).filter(
    ({ activity }) => activity.type === "message",
  );
  assert.match(sent.activity.text, /\[1\]/);
});

test("the suggestions show a calculation and a change between versions", async (t) => {
  const page = await openDemo(t);
  const textOf = async (name) => (await suggest(page, name)).locator(".asker .message .text").innerText();
  assert.match(await textOf("A calculation"), /Average of List price .* where Fits is Skylark: 53\.14/);
  assert.match(await textOf("What changed"), /Was: .*140 euros.*Now: .*180 euros/);
});

for (const [name, label, secret] of [
  ["Answered privately", /Finance/, /margin/i],
  ["Above the ceiling", /Highly Confidential/, /Nightjar/i],
  ["A guest is listening", /General/, /unused days/i],
]) {
  test(`${name}: the asker gets the answer, and every other member a neutral notice`, async (t) => {
    const page = await openDemo(t);
    const turn = await suggest(page, name);
    const answer = messages(turn, "asker", "private");
    assert.match(await labelOf(answer), label);
    await assertNeutral(messages(turn, "asker", "room"));

    const others = turn.getByLabel("Another member of the room");
    for (const other of await others.locator("option").allTextContents()) {
      await others.selectOption({ label: other });
      await assertNeutral(messages(turn, "listener"));
      assert.doesNotMatch(await turn.locator(".listener").textContent(), secret);
    }

    const text = await answer.locator(".text").innerText();
    await choose(page, "Personal chat");
    assert.equal(await page.locator(".message .text").innerText(), text);
    await choose(page, "Tomas");
    assert.equal(await page.locator(".message").count(), 0);
  });
}

test("a channel whose members may all read a confidential source is answered from it", async (t) => {
  const turn = await suggest(await openDemo(t), "A room of readers");
  assert.match(await labelOf(messages(turn, "listener", "room")), /Finance/);
  assert.equal(await messages(turn, "asker", "private").count(), 0);
});

test("a personal answer carries the most sensitive of its labels, and a miss carries none", async (t) => {
  const page = await openDemo(t);
  const mixed = await suggest(page, "Mixed labels");
  assert.equal(await mixed.locator(".listener").count(), 0);
  assert.match(await labelOf(messages(mixed, "asker")), /Finance/);
  assert.ok(new Set(await mixed.locator(".sources .label").allInnerTexts()).size > 1);

  await assertNeutral(messages(await suggest(page, "Not found: ask an expert"), "asker"));
});

test("nobody can ask in a room that they aren't in", async (t) => {
  const page = await openDemo(t);
  await choose(page, "Mara");
  await choose(page, "Finance");
  await choose(page, "Gale");
  assert.ok(await page.getByRole("radio", { name: /^Finance/ }).isDisabled());
  assert.ok(await page.getByRole("radio", { name: "Personal chat" }).isChecked());
});

test("a citation's card opens by keyboard and by pointer, and links to the source", async (t) => {
  const page = await openDemo(t);
  const turn = await suggest(page, "Answered in the room");
  const marker = turn.locator(".asker .marker").first();
  const card = page.getByRole("group", { name: "Source", exact: true });
  const link = card.getByRole("link", { name: "Open the source" });

  await page.getByRole("region", { name: "Conversation" }).focus();
  await page.keyboard.press("Tab");
  assert.ok(await hasFocus(marker));
  assert.match(await card.locator("strong").innerText(), /travel/i);
  assert.notEqual(await card.locator("q").innerText(), "");
  assert.equal(await card.locator(".label").innerText(), "General");

  await page.keyboard.press("Tab");
  await posted(page, "/demo/state");
  assert.ok(await hasFocus(link), "a poll leaves the focus and the card alone");
  const source = await page.request.get(await link.getAttribute("href"));
  assert.match(await source.text(), /Lisbon/);

  await page.keyboard.press("Escape");
  assert.equal(await card.count(), 0);
  assert.ok(await hasFocus(marker));

  await marker.blur();
  await marker.hover();
  await card.waitFor();
  await page.mouse.move(0, 0);
  await card.waitFor({ state: "hidden" });
});

test("a slow answer streams an unlabelled status, which the answer replaces", async (t) => {
  const page = await openDemo(t);
  await page.getByRole("switch", { name: "Slow directory" }).check();
  await page.locator(".suggestion", { hasText: "How long is parental leave?" }).click();
  await page.getByLabel("Your question").fill("Half a thought");

  const status = await page.locator(".message.streaming").evaluate((element) => ({
    id: element.dataset.message,
    marks: element.querySelectorAll(".marker, .label").length,
  }));
  assert.equal(status.marks, 0);

  const message = messages(await answered(page, "How long is parental leave?"), "asker");
  assert.equal(await message.getAttribute("data-message"), status.id);
  assert.equal(await labelOf(message), "General");
  assert.equal(await page.locator(".streaming, .typing:visible").count(), 0);
  assert.equal(await page.getByLabel("Your question").inputValue(), "Half a thought");
  assert.ok(await hasFocus(page.getByLabel("Your question")));
});

test("a follow-up keeps the subject", async (t) => {
  const page = await openDemo(t);
  await suggest(page, "A question");
  const turn = await type(page, "Who approves it?");
  assert.match(await turn.locator(".source").first().innerText(), /parental/i);
});

test("Citewell's own words follow the Teams language", async (t) => {
  const page = await openDemo(t);
  const english = await (await suggest(page, "Not found: ask an expert")).locator(".text").innerText();
  await page.getByLabel("Teams language").selectOption("de");
  const german = await (await type(page, "Zeppelin mooring?")).locator(".text").innerText();
  assert.notEqual(german, english);
});

test("a thumb opens the bot's form, and sends the comment", async (t) => {
  const page = await openDemo(t);
  const thumb = (await suggest(page, "A question")).getByRole("button", { name: "Not helpful" });
  const dialog = page.getByRole("dialog");

  await thumb.click();
  await dialog.getByRole("button", { name: "Cancel" }).click();
  assert.equal(await thumb.getAttribute("aria-pressed"), "false");

  await thumb.click();
  await dialog.getByRole("textbox").fill("It leaves out adoption.");
  const [response] = await Promise.all([posted(page, "/demo/feedback"), dialog.locator(".primary").click()]);
  assert.ok(response.ok());
  const { reaction, form } = response.request().postDataJSON();
  assert.deepEqual([reaction, form.feedbackText], ["dislike", "It leaves out adoption."]);
  await dialog.waitFor({ state: "hidden" });
  await page.getByRole("button", { name: "Not helpful", pressed: true }).waitFor();
});

test("a raised label brings a new message, and one above the ceiling takes that back", async (t) => {
  const page = await openDemo(t);
  const message = messages(await suggest(page, "Answered in the room"), "listener");
  await page.getByText("Change the world and watch").click();
  assert.match(await page.locator("#relabel-document :checked").textContent(), /travel/i);

  await relabel(page, "Confidential");
  await message.locator("> header .label", { hasText: "Confidential" }).waitFor();
  await assertNeutral(message.first());
  assert.match(await message.last().innerText(), /Lisbon/);

  await relabel(page, "Highly Confidential");
  await message.last().getByText("no longer available").waitFor();
  await page.getByText("Citewell took back 1 answer.").waitFor();
  await assertNeutral(message.last());
});

test("an answer is taken back when the guest joins the channel", async (t) => {
  const page = await openDemo(t);
  const turn = await suggest(page, "Answered in the room");
  await page.getByText("Change the world and watch").click();
  await page.getByRole("button", { name: "Add Gale to the room" }).click();
  await page.getByText("Citewell took back 1 answer.").waitFor();

  await turn.getByLabel("Another member of the room").selectOption({ label: "Gale Sirocco (guest)" });
  for (const pane of ["asker", "listener"]) await assertNeutral(messages(turn, pane, "room"));
  assert.doesNotMatch(await turn.locator(".listener").textContent(), /Lisbon/);
});

test("a refused question is explained, and goes back in the box", async (t) => {
  const page = await openDemo(t);
  await page.route("**/demo/ask", (route) => route.fulfill({ status: 429, body: "Too many questions." }));
  await page.getByLabel("Your question").fill("Anything?");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").getByText("Too many questions.").waitFor();
  assert.equal(await page.getByLabel("Your question").inputValue(), "Anything?");
});

test("the console opens in a new tab", async (t) => {
  const page = await openDemo(t);
  const tab = await followConsoleLink(page);
  await tab.getByRole("button", { name: "Sign in" }).click();
  await tab.locator('nav a[aria-current="page"]').waitFor();
  assert.notEqual(new URL(tab.url()).port, new URL(page.url()).port);
});

test("nothing overflows a phone's width", async (t) => {
  const page = await openDemo(t, { viewport: PHONE, colorScheme: "dark", hasTouch: true });
  await page.locator(".welcome").waitFor();
  await assertNoSidewaysScroll(page);

  const turn = await suggest(page, "Answered privately");
  await turn.getByText("The JSON that Teams would get").click();
  await page.getByText("Change the world and watch").click();
  await turn.locator(".marker").first().tap();
  const card = await page.getByRole("group", { name: "Source", exact: true }).boundingBox();
  assert.ok(card.x >= 0 && card.x + card.width <= PHONE.width);
  await assertNoSidewaysScroll(page);
});

test("a document whose title and text are HTML and script shows as text", async (t) => {
  const title = "<img src=x onerror=alert(1)> Zeppelin rules";
  const markup = "<script>alert(2)</script> & <b>**ropes**</b> | ~ [x](javascript:alert(3))";
  const folder = await folderOf(t, {
    "zeppelin.html": htmlDocument(title, `The zeppelin mooring mast takes ${markup} at dawn.`),
  });

  const page = await openPage(t, await startDemo(t, ["--docs", folder]));
  const turn = await type(page, "What does the zeppelin mooring mast take?");
  assert.ok((await turn.locator(".text").innerText()).includes(markup));
  await turn.locator(".marker").first().focus();
  assert.equal(await turn.locator(".cite-card strong").first().innerText(), title);
  assert.ok((await turn.locator(".cite-card q").first().innerText()).includes("<script>"));
  assert.equal(await page.locator(".suggestion").count(), 0);

  await type(page, "<b>zeppelin</b> <img src=x onerror=alert(4)>");
  assert.equal(await page.locator('main :is(script, img, b, a[href^="javascript"])').count(), 0);
});

test("the page draws the Markdown that Citewell writes, and leaves the rest as text", async (t) => {
  const page = await openDemo(t);
  const draw = (text) =>
    page.evaluate(async (source) => {
      const { drawMarkdown } = await import("/assets/message/markdown.js");
      const marker = (position) => (position === 1 ? document.createElement("sup") : undefined);
      return drawMarkdown(source, marker)
        .map((block) => block.outerHTML)
        .join("");
    }, text);

  for (const [text, html] of [
    ["One **two** [1].\n\nThree [2].", "<p>One <strong>two</strong><sup></sup>.</p><p>Three [2].</p>"],
    [
      "Steps:\n- a\n- b\n\n3. c\n4. d",
      '<p>Steps:</p><ul><li>a</li><li>b</li></ul><ol start="3"><li>c</li><li>d</li></ol>',
    ],
    ["*A \\* B*\n\n**C**", "<p><em>A * B</em></p><p><strong>C</strong></p>"],
    ["\\- \\*\\*a\\*\\* \\[1\\] C:\\\\x", "<p>- **a** [1] C:\\x</p>"],
    ["1\\. &amp;lt; &lt;i&gt; &#126;&#124; 2 ** 3", "<p>1. &amp;lt; &lt;i&gt; ~| 2 ** 3</p>"],
  ]) {
    assert.equal(await draw(text), html);
  }
});

test("a miss goes to the desk, and the expert's answer reaches a colleague but not the guest", async (t) => {
  const page = await openDemo(t);
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const shown = (words) => page.getByText(words).filter({ visible: true }).first();
  const text = "Yes, after <b>five</b> years of service.";
  await suggest(page, "Not found: ask an expert");
  await press("Ask an expert");
  await shown("Your name and this question go to People desk").waitFor();
  assert.equal(await page.locator(".adaptive textarea").inputValue(), "Are sabbaticals possible?");
  await press("Send");
  await shown("Sent to People desk").waitFor();

  await choose(page, "Mara");
  await choose(page, "People desk");
  await shown("Question from Jonas Mistral").waitFor();
  await press("Answer");
  await shown("Only this desk's experts can do that.").waitFor();
  await choose(page, "Priya");
  await press("Answer");
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Who may read it").selectOption("members");
  await press("Keep this answer");
  await dialog.getByRole("alert").getByText("The answer must have").waitFor();
  assert.equal(await dialog.getByLabel("Who may read it").inputValue(), "members");
  await dialog.getByRole("textbox", { name: "Your answer" }).fill(text);
  await dialog.getByLabel("Sensitivity label").selectOption({ label: "General" });
  await press("Keep this answer");
  await shown("A question was answered by Priya Zephyr.").waitFor();

  await choose(page, "Jonas");
  const delivered = page.locator(".message", { hasText: "An expert has answered" });
  assert.ok((await delivered.innerText()).includes(text));
  assert.equal(await labelOf(delivered), "General");
  await choose(page, "Tomas");
  assert.match(
    await (await type(page, "Is a sabbatical possible?")).innerText(),
    /five[^]*verified by Priya Zephyr/,
  );
  await choose(page, "Gale");
  await assertNeutral(messages(await type(page, "Is a sabbatical possible?"), "asker"));
});

test("a post with no mention is answered only if it is a question with a sure answer", async (t) => {
  const page = await openDemo(t);
  await suggest(page, "Answered in the room");
  await page.getByRole("switch", { name: "Post without a mention" }).check();
  const chatter = await type(page, "The hotel in Lisbon was lovely");
  assert.equal(await messages(chatter, "asker").count(), 0);
  assert.match(await chatter.locator(".why").innerText(), /asks nothing/);
  const question = await type(page, "Does anyone know what the hotel allowance in Lisbon is?");
  assert.match(await messages(question, "listener").innerText(), /automatic reply.*Lisbon/s);
});

test("a file that is sent in a personal chat answers its sender's questions", async (t) => {
  const page = await openDemo(t);
  const buffer = Buffer.from("The orchard gate is locked at 21:00 every evening.");
  await page.getByLabel("Your question").waitFor();
  await page.locator("#file").setInputFiles({ name: "orchard.txt", mimeType: "text/plain", buffer });
  await page.getByText("I have read this").first().waitFor();
  const turn = await type(page, "When is the orchard gate locked?");
  assert.match(await messages(turn, "asker").innerText(), /21:00/);
});
