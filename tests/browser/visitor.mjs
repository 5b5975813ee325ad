// What a visitor does on the demo's page, which is also how the console gets something to show.

/** Waits until the conversation's last turn is this question, and is over. */
export async function answered(page, question) {
  const heading = page.getByRole("heading", { name: question, exact: true });
  const turn = page.locator('.turn:last-child[aria-busy="false"]', { has: heading });
  return page.locator(`[data-turn="${await turn.getAttribute("data-turn")}"]`);
}

export async function suggest(page, name) {
  const button = page.locator(".suggestion", { has: page.getByText(name, { exact: true }) });
  await button.click();
  return answered(page, await button.locator("span").textContent());
}

export async function type(page, question) {
  await page.getByLabel("Your question").fill(question);
  await page.keyboard.press("Enter");
  return answered(page, question);
}

/** Gives the new tab, which is yet to sign in. */
export async function followConsoleLink(page) {
  const [tab] = await Promise.all([
    page.waitForEvent("popup"),
    page.getByRole("button", { name: "Open the console" }).click(),
  ]);
  await tab.getByRole("button", { name: "Sign in" }).waitFor();
  return tab;
}

export const choose = (page, name) => page.getByRole("radio", { name: new RegExp(`^${name}`) }).check();

export async function relabel(page, label) {
  await page.getByLabel("New label").selectOption({ label });
  await page.getByRole("button", { name: "Relabel", exact: true }).click();
}
