// Signing in to the console with Entra: `citewell serve`, a real browser, and a stand-in on another site.
import assert from "node:assert/strict";
import { createHash, generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { folderOf, openPage, startServer } from "./harness.mjs";

const [TENANT, CLIENT, AUDITORS, PERSON] = [1, 2, 3, 4].map((n) => `00000000-0000-4000-8000-00000000000${n}`);
const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

function token(claims) {
  const parts = [{ alg: "RS256", kid: "key" }, claims];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`;
}

async function listen(t, handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return server;
}

/** Entra and Graph for one person, who is in `groups`. To a browser, `localhost` is another site than 127.0.0.1. */
async function startIdentityService(t, groups) {
  let asked;
  const graph = (url) =>
    url.includes("getMemberGroups")
      ? { value: groups }
      : { id: PERSON, accountEnabled: true, userType: "Member", displayName: "Test Auditor" };
  const idToken = (form) => {
    const challenge = createHash("sha256").update(form.get("code_verifier")).digest("base64url");
    assert.equal(challenge, asked.get("code_challenge"));
    const who = { oid: PERSON, tid: TENANT, name: "Test Auditor", nonce: asked.get("nonce") };
    return token({ ...who, iss: address, aud: CLIENT, exp: Math.floor(Date.now() / 1000) + 600 });
  };
  const reply = (path, body) => {
    if (path.endsWith("openid-configuration")) return { issuer: address, jwks_uri: `${address}/keys` };
    if (path === "/keys") return { keys: [{ ...publicKey.export({ format: "jwk" }), kid: "key" }] };
    if (path.endsWith("/token")) {
      const form = new URLSearchParams(body);
      const id_token = form.has("code") ? idToken(form) : undefined;
      return { access_token: "token", token_type: "Bearer", expires_in: 3600, id_token };
    }
    if (!path.endsWith("$batch")) return graph(path);
    const { requests } = JSON.parse(body);
    return { responses: requests.map(({ id, url }) => ({ id, status: 200, body: graph(url) })) };
  };
  const server = await listen(t, async (request, response) => {
    const url = new URL(request.url, address);
    if (url.pathname.endsWith("/authorize")) {
      asked = url.searchParams;
      const back = `${asked.get("redirect_uri")}?code=code&state=${asked.get("state")}`;
      response.setHeader("content-type", "text/html").end(`<a href="${back}">Continue</a>`);
    } else {
      const body = JSON.stringify(reply(url.pathname, await text(request)));
      response.setHeader("content-type", "application/json").end(body);
    }
  });
  const address = `http://localhost:${server.address().port}`;
  return address;
}

async function signIn(t, groups) {
  const identity = await startIdentityService(t, groups);
  const unused = await listen(t);
  const host = `127.0.0.1:${unused.address().port}`;
  await once(unused.close(), "close");
  const documents = await folderOf(t, { "bikes.md": "Bikes go in the shed." });
  const folder = await folderOf(t, {
    "citewell.toml": `listen = "127.0.0.1:0"
      admin_listen = "${host}"
      answers.engine = "keyword"
      source = [{ name = "guide", folder = '${documents}', readers = ["members"] }]
      console = { url = "http://${host}", auditors = ["${AUDITORS}"] }
      [microsoft]
      tenant_id = "${TENANT}"
      client_id = "${CLIENT}"
      directory_cache_seconds = 0
      [microsoft.endpoints]
      login = "${identity}"
      graph = "${identity}"
      bot_openid = "${identity}/openid-configuration"`,
  });
  await startServer(t, join(folder, "citewell.toml"));
  const page = await openPage(t, `http://${host}/`);
  await page.getByRole("link", { name: "Sign in with Microsoft" }).click();
  await page.getByRole("link", { name: "Continue" }).click();
  return page;
}

test("an auditor signs in with Entra, gets the audit alone, and loses it with the group", async (t) => {
  const groups = [AUDITORS];
  const page = await signIn(t, groups);
  await page.getByRole("row", { name: /Test Auditor.*signed in/ }).waitFor();
  const sections = page.getByRole("navigation", { name: "Console" }).getByRole("link");
  assert.deepEqual(await sections.allInnerTexts(), ["Audit"]);
  assert.equal((await page.goto(new URL("/documents", page.url()).href)).status(), 403);

  groups.pop();
  assert.ok(!(await page.goto(new URL("/audit", page.url()).href)).ok());
});

test("someone in no group is told so", async (t) => {
  const page = await signIn(t, []);
  await page.getByText("you aren't in a group that has a role").waitFor();
});
