// Going through the demo as a newcomer does, on a desktop, and on a phone in dark mode.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, hasFocus, openPage, startDemo } from "./harness.mjs";
import { relabel, suggest, type } from "./visitor.mjs";

const SCREENS = { desktop: {}, "dark phone": { viewport: PHONE, colorScheme: "dark" } };
/** What the asker sees after each suggestion. */
const SHOWS = {
  "Answered in the room": /In Operations[^]*165 euros/,
  "Answered privately": /Privately[^]*43\.5/,
  "A room of readers": /In Finance[^]*43\.5/,
  "Mixed labels": /Finance[^]*General/,
  "Above the ceiling": /Privately[^]*Highly Confidential/,
  "A guest is listening": /Privately[^]*carr/,
  "A question": /weeks/,
  "Its follow-up": /approve[^]*Parental leave/,
  "The version in force": /On-call policy \(?2025/,
  "An earlier version": /superseded/,
  "What changed": /Was: .*140 euros.*Now: .*180 euros/,
  "A calculation": /Average of/,
  Variants: /Which do you mean[^]*Local terms \(Norway\)[^]*Local terms \(Poland\)/,
  "Not sure": /not sure/,
  "Not found: ask an expert": /^(?![^]*(hotel|Source))[^]*Ask an expert/,
};

for (const [screen, options] of Object.entries(SCREENS)) {
  test(`${screen}: each suggestion, in order, does what its caption says`, async (t) => {
    const page = await openPage(t, await startDemo(t), options);
    await page.locator(".suggestion").first().waitFor();
    assert.deepEqual(await page.locator(".suggestion strong").allTextContents(), Object.keys(SHOWS));
    for (const [name, expected] of Object.entries(SHOWS)) {
      const turn = await suggest(page, name);
      assert.match(await turn.locator(".asker").innerText(), expected, name);
    }

    await type(page, "Any beehives?");
    const older = page.locator(".turn", { hasText: "Are sabbaticals possible?" });
    await older.getByRole("button", { name: "Ask an expert" }).click();
    assert.equal(await page.locator(".adaptive textarea").inputValue(), "Are sabbaticals possible?");

    const first = page.locator(".suggestion").first();
    await first.press("Enter");
    assert.ok(await hasFocus(first));
  });

  test(`${screen}: each answer is posted again under its own question, and a double click adds the guest once`, async (t) => {
    const page = await openPage(t, await startDemo(t), options);
    const turns = [
      await suggest(page, "Answered in the room"),
      await type(page, "What is the hotel allowance in London?"),
    ];
    const said = await Promise.all(turns.map((turn) => turn.locator(".asker .text").innerText()));
    assert.notEqual(said[0], said[1]);
    await page.getByText("Change the world and watch").click();
    await relabel(page, "Confidential");
    for (const [index, turn] of turns.entries()) {
      const again = turn.locator(".asker .message").nth(1);
      assert.equal(await again.locator(".text").innerText(), said[index]);
    }

    await page.getByRole("button", { name: "Add Gale to the room" }).dblclick({ delay: 150 });
    await page.getByText("Citewell took back 2 answers").waitFor();
    assert.match(await page.locator("#place-about").innerText(), /Gale/);
  });
}
