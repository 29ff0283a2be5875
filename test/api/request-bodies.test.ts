import { beforeEach, describe, expect, test } from "vitest";
import { DAY } from "../../src/domain/time.ts";
import { usage } from "../../src/platform/usage.ts";
import { outcome } from "../support/api.ts";
import { errorCode, post as redditPost } from "../support/reddit.ts";
import { pass, send, site, stopClock } from "../support/site.ts";

stopClock();

const KB = 1024;
const FORM = { "content-type": "application/x-www-form-urlencoded", origin: "http://127.0.0.1" };

let name, member, forged, post_id;
beforeEach(async () => {
  ({ name, founder: member } = await site.subreddit());
  ({ post_id } = await site.post(member, name));
  forged = { token: `${member.account_id}_${"A".repeat(32)}` };
  await pass(DAY);
});

const webPost = (path, fields) =>
  site.call("POST", path, null, new URLSearchParams(fields).toString(), { ...FORM, cookie: `upwell=${member.token}` });

describe("an upload of 15 MB", () => {
  /** The reply's status, and how many kB the Worker pulled. */
  async function upload(path, who, extra = {}) {
    let pulled = 0;
    const pull = (stream) =>
      pulled < 15 * KB ? stream.enqueue(new Uint8Array(16 * KB), (pulled += 16)) : stream.close();
    const credentials = who && { authorization: `Bearer ${who.token}`, cookie: `upwell=${who.token}` };
    const body = new ReadableStream({ pull }, { highWaterMark: 0 });
    const { status } = await send(path, { method: "POST", headers: { ...FORM, ...credentials, ...extra }, body });
    return [status, pulled];
  }
  const ONE_CHUNK_PAST_64 = 80;

  test("is not read at all without a token of the right kind, or by a route that takes no body", async () => {
    const nonsense = { token: "nonsense" };
    for (const [path, who, status] of [
      ["/api/v1/admin/import", null, 401],
      ["/api/v1/admin/import", nonsense, 401],
      ["/api/v1/admin/import", member, 403],
      ["/api/v1/admin/nowhere", null, 404],
      ["/nowhere", member, 404],
      ["/app/nowhere", member, 404],
      ["/api/v1/posts", null, 401],
      ["/api/v1/posts", nonsense, 401],
      [`/r/${name}/posts`, null, 401],
      ["/api/submit", null, 401],
      ["/api/vote", null, 401],
      ["/api/vote", { token: "read-only" }, 403],
      [`/api/v1/subreddits/${name}/subscribe`, member, 202],
    ]) {
      expect(await upload(path, who), path).toEqual([status, 0]);
    }
  });

  test("is read no further than 64 kB for a caller who is not verified", async () => {
    for (const [path, who, status] of [
      ["/api/v1/posts", forged, 401],
      ["/api/v1/vote", forged, 401],
      ["/api/submit", forged, 401],
      ["/app/submit", forged, 303],
      ["/app/submit", null, 303],
      ["/app/vote", null, 413],
      ["/app/login", null, 413],
      ["/api/v1/accounts", null, 413],
      ["/api/v1/access_token", null, 413],
      ["/api/morechildren", null, 413],
    ]) {
      expect(await upload(path, who), path).toEqual([status, ONE_CHUNK_PAST_64]);
    }
  });

  test("is read no further than 512 kB for an account, whatever length it declares beside its chunks", async () => {
    const lying = { "content-length": "10", "transfer-encoding": "chunked" };
    for (const path of ["/api/v1/posts", "/api/submit", "/app/submit"]) {
      expect(await upload(path, member, lying), path).toEqual([413, 528]);
    }
  });

  test("is not read at all when its declared length is too much for the caller", async () => {
    const declaring = (size) => ({ "content-length": `${size}` });
    for (const path of ["/api/v1/posts", "/api/submit"]) {
      expect(await upload(path, forged, declaring(100 * KB))).toEqual([401, 0]);
      expect(await upload(path, member, declaring(15 * KB * KB))).toEqual([413, 0]);
    }
  });
});

test("a vote makes one object call, with or without a declared length, and so do 100", async () => {
  const vote = { item_id: post_id, item_type: "post", value: 1 };
  await site.vote(member, post_id, -1);
  const callsOf = async (path, body) => {
    const before = usage.objectCalls;
    const { status } = await send(path, { method: "POST", headers: { authorization: `Bearer ${member.token}` }, body });
    return [status, usage.objectCalls - before];
  };
  expect(await callsOf("/api/v1/vote", JSON.stringify(vote))).toEqual([202, 1]);
  expect(await callsOf("/api/v1/vote", new Response(JSON.stringify(vote)).body)).toEqual([202, 1]);
  expect(await callsOf("/api/v1/votes", JSON.stringify({ votes: Array(100).fill(vote) }, null, 8))).toEqual([202, 1]);
});

describe.each(["字", "😀"])("the longest post of %s", (character) => {
  const [title, longest] = [character.repeat(300), character.repeat(40_000)];
  const escaped = (body) =>
    JSON.stringify(body).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const stored = async (id) => (await site.ok("GET", `/posts/${id}`, member)).body;

  test("is accepted as escaped JSON, and one more character is named as the cause", async () => {
    const submit = (body) =>
      site.call("POST", "/api/v1/posts", member, escaped({ subreddit_id: name, title, kind: "text", body }));
    expect(await stored((await submit(longest)).json.post_id)).toBe(longest);
    for (const body of [longest + character, longest.repeat(3)]) {
      expect((await submit(body)).json.error.message).toContain("at most 40000 characters");
    }
  });

  test("is accepted by /api/submit", async () => {
    const submit = (text) => redditPost("/api/submit", member, { sr: name, title, kind: "self", text });
    expect(await stored((await submit(longest)).json.json.data.id)).toBe(longest);
    expect(errorCode(await submit(longest + character))).toBe("TOO_LONG");
  });

  test("is accepted by the web form", async () => {
    const submit = (body) => webPost("/app/submit", { community: name, title, kind: "text", body });
    expect(await stored(/\d{16}/.exec((await submit(longest)).headers.get("location"))[0])).toBe(longest);
    for (const body of [longest + character, longest.repeat(3)]) {
      expect((await submit(body)).text).toContain("at most 40000 characters");
    }
  });
});

test("a character that is split between chunks arrives whole", async () => {
  const bytes = new TextEncoder().encode(JSON.stringify({ post_id, body: "字😀" }));
  const body = ReadableStream.from([...bytes].map((byte) => Uint8Array.of(byte)));
  const reply = await send("/api/v1/comments", {
    method: "POST",
    headers: { authorization: `Bearer ${member.token}` },
    body,
  });
  expect((await reply.json()).body).toBe("字😀");
});

describe("text that shows nothing", () => {
  const comment = (body) => site.call("POST", "/api/v1/comments", member, { post_id, body });
  const titled = (title) => site.attempt("POST", "/posts", member, { subreddit_id: name, title, kind: "text" });

  test("is refused as a comment", async () => {
    const entities = ["&#x200B;", "&nbsp;\n\n&zwj; &#10240;", "**&shy;**", "\u3164&#8203;"];
    const links = ["[](https://example.com)", '[ ](/a "title")', "[name]: https://example.com"];
    const markup = ["#", "> >", "- ", "---", "```js\n```", "` `", "| |\n|-|\n| | extra", `${">".repeat(200)} deep`];
    for (const body of [...entities, ...links, ...markup])
      expect(outcome(await comment(body)), body).toBe("400 invalid");
    for (const body of ["42.", "&amp;", "&#x200B;a", "[a](/b)", ":)", "😀", "`&#x200B;`", "&nosuch;", "```\nx\n```"]) {
      expect(outcome(await comment(body)), body).toBe("201");
    }
  });

  test("is refused on every family of routes, and in an edit", async () => {
    const [body, { comment_id }] = ["&#x200B;", await site.comment(member, post_id)];
    expect([
      await site.attempt("PATCH", `/comments/${comment_id}`, member, { body }),
      await site.attempt("PATCH", `/posts/${post_id}`, member, { body }),
      outcome(await site.call("POST", `/posts/${post_id}/comments`, member, { body })),
      errorCode(await redditPost("/api/comment", member, { thing_id: `t3_${post_id}`, text: body })),
      (await webPost(`/app/reply/${post_id}`, { body })).status,
    ]).toEqual(["400 invalid", "400 invalid", "400 invalid", "NO_TEXT", 400]);
  });

  test("is refused as a title, where Markdown's marks are shown as typed", async () => {
    expect([await titled("&#x200B;"), await titled("&nbsp; &zwnj;")]).toEqual(["400 invalid", "400 invalid"]);
    expect([await titled("[Video]: https://example.com"), await titled("&lt;")]).toEqual(["201", "201"]);
  });
});
