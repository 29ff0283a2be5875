import { MAX_SUBSCRIPTIONS } from "../../../src/domain/community.ts";
import { unique } from "../../support/api.ts";
import { LONGEST_COMMENT, LONGEST_POST, LONGEST_SETTINGS, MOST_LINKS, TEXTS, times } from "./content.ts";
import { EVERY_SUBSCRIPTION, form, WHOLE_LOG } from "./meter.ts";

export async function writingAndVoting({ world, visit, api, drained }) {
  const { author, written: sr, posts, threads } = world;
  const [{ title, body }, text, post, parent] = [
    LONGEST_POST,
    LONGEST_COMMENT,
    threads.chain.post,
    threads.chain.comments.at(-2),
  ];
  const write = (method, path, sent?, bounds?) => visit(method, path, author, sent, bounds);
  const { post_id } = (await write("POST", "/api/v1/posts", { subreddit_id: sr, kind: "text", title, body })).json;
  const { comment_id } = (await write("POST", "/api/v1/comments", { post_id: post, parent_id: parent, body: text }))
    .json;
  await write("POST", `/r/${sr}/posts`, { content_type: "text", title, content: body });
  await write("POST", `/posts/${post}/comments`, { parent_comment_id: parent, body: text });
  await write("POST", "/api/submit", form({ sr, kind: "self", title, text: TEXTS.astral(40_000) }));
  await write("POST", "/api/comment", form({ thing_id: `t1_${parent}`, text }));
  await write("POST", "/app/submit", form({ community: sr, kind: "text", title, body: TEXTS.astral(40_000) }));
  await write("POST", `/app/reply/${parent}`, form({ body: text }));
  await write("POST", `/app/reply/${threads.deletedChain.comments.at(-2)}`, form({ body: text }), { status: 404 });
  await write("PATCH", `/api/v1/posts/${post_id}`, { body: `> [](/a)${TEXTS.addresses(39_000)}` });
  await write("POST", "/api/v1/posts", { subreddit_id: sr, kind: "text", title, body: MOST_LINKS });
  await write("PATCH", `/api/v1/posts/${post_id}`, { body: MOST_LINKS });
  await write("PATCH", `/api/v1/comments/${comment_id}`, { body: TEXTS.table(10_000) });
  await write("POST", "/api/editusertext", form({ thing_id: `t3_${post_id}`, text: TEXTS.quotes(40_000) }));
  await write("POST", `/app/edit/${post_id}`, form({ body }));

  const brigaded = posts[0];
  await write("POST", "/api/v1/vote", { item_id: brigaded, item_type: "post", value: -1 });
  await write("POST", `/posts/${brigaded}/vote`, { direction: "up" });
  await write("POST", `/comments/${parent}/vote`, { direction: "up" });
  await write("POST", "/api/vote", form({ id: `t3_${brigaded}`, dir: "0" }));
  await write("POST", "/app/vote", form({ [brigaded]: "1" }));
  await write("DELETE", `/api/v1/comments/${comment_id}`);
  await write("DELETE", `/api/v1/posts/${post_id}`);
  await write("POST", "/api/del", form({ id: `t3_${posts.at(-1)}` }));
  await write("POST", `/app/delete/${posts.at(-2)}`, form({}));
  const votes = world.comments.slice(0, 100).map((item_id) => ({ item_id, item_type: "comment", value: -1 }));
  await api("POST", "/votes", world.eraser, { votes }, { calls: 220 });
  await drained();
}

export async function moderating({ site, world, visit, operate }) {
  const {
    founder,
    written: name,
    posts: [brigaded],
    caseId,
  } = world;
  const { username } = await site.account();
  const moderate = (method, path, body?) => visit(method, path, founder, body, WHOLE_LOG);
  await moderate("PATCH", `/api/v1/subreddits/${name}`, LONGEST_SETTINGS);
  const rules = LONGEST_SETTINGS.rules.flatMap((rule, i) =>
    Object.entries(rule).map(([key, text]) => [`rules.${i}.${key}`, text]),
  );
  await moderate(
    "POST",
    `/app/r/${name}/settings`,
    form({
      description: LONGEST_SETTINGS.description,
      posting: "members",
      packs: "report",
      ...Object.fromEntries(rules),
    }),
  );
  for (const list of ["moderators", "bans"]) {
    for (const method of ["PUT", "DELETE"]) await moderate(method, `/api/v1/subreddits/${name}/${list}/${username}`);
    for (const rest of ["", `/${username}/remove`])
      await moderate("POST", `/app/r/${name}/${list}${rest}`, form({ username }));
  }
  for (const action of ["friend", "unfriend"])
    await moderate("POST", `/r/${name}/api/${action}`, form({ name: username, type: "banned" }));
  for (const action of ["remove", "restore", "approve", "unapprove", "lock", "unlock"])
    await moderate("POST", `/api/v1/items/${brigaded}/${action}`);
  for (const action of ["remove", "approve", "lock", "unlock"])
    await moderate("POST", `/api/${action}`, form({ id: `t3_${brigaded}` }));
  const buttons = [
    `items/${brigaded}/unlock`,
    `approval/${brigaded}/give`,
    `approval/${brigaded}/withdraw`,
    `cases/${caseId}/dismiss`,
  ];
  for (const path of buttons) await moderate("POST", `/app/${path}`, form({}));
  for (const verdict of ["reopen", "confirm", "dismiss"]) {
    await moderate("POST", `/api/v1/cases/${caseId}/${verdict}`);
  }
  for (const verdict of ["reopen", "confirm", "dismiss"])
    await operate("POST", `/cases/${caseId}/${verdict}`, undefined, WHOLE_LOG);
  await operate("POST", `/items/${brigaded}/recount`, undefined, WHOLE_LOG);
  for (const path of ["/cases", `/cases/${caseId}`, `/items/${brigaded}/tally`])
    await operate("GET", path, undefined, WHOLE_LOG);
}

export async function accounts({ site, world, visit, api, operate, drained }) {
  const { founder, author, subreddits } = world;
  const password = TEXTS.astral(256);
  const [viaApi, viaPage] = times(2, () => ({ username: unique("person"), password }));
  const person = (await api("POST", "/accounts", null, viaApi)).json;
  await api("DELETE", "/sessions/current", (await api("POST", "/sessions", null, viaApi)).json);
  await visit(
    "POST",
    "/app/logout",
    {
      token: (await api("POST", "/access_token", null, form({ grant_type: "password", ...viaApi }))).json.access_token,
    },
    form({}),
  );
  for (const page of ["signup", "login"]) await visit("POST", `/app/${page}`, null, form(viaPage));
  const passwords = { current_password: password, new_password: password };
  await api("PATCH", "/me", person, passwords);
  await visit("POST", "/app/settings", person, form(passwords));
  await api("POST", "/challenge", person, { challenge: "x".repeat(2048) });
  await visit("POST", "/app/challenge", person, form({}));
  for (const page of ["operator", "operator/leave"])
    await visit("POST", `/app/${page}`, null, form({ token: site.admin.token }));

  const { description } = LONGEST_SETTINGS;
  await api("POST", "/subreddits", person, { name: unique("more"), description });
  for (const path of ["/api/site_admin", "/app/communities/new"])
    await visit("POST", path, person, form({ name: unique("more"), description }));
  for (const method of ["DELETE", "POST"]) await api(method, `/subreddits/${subreddits[9]}/subscribe`, founder);
  for (const action of ["leave", "join"]) await visit("POST", `/app/r/${subreddits[9]}/${action}`, founder, form({}));
  await visit("POST", "/api/subscribe", person, form({ action: "sub", sr_name: subreddits.slice(0, 100).join() }), {
    calls: 450,
  });
  await drained();

  for (const [method, action] of [
    ["POST", "tokens"],
    ["POST", "void"],
    ["POST", "restore"],
    ["DELETE", "tokens"],
  ]) {
    await operate(method, `/accounts/${world.eraser.username}/${action}`);
  }
  await drained();
  await visit("POST", "/app/settings/delete", author, form({ username: author.username }), { calls: 320 });
  await drained();
  await api("DELETE", "/me", founder, undefined, { ...EVERY_SUBSCRIPTION, calls: 2 * MAX_SUBSCRIPTIONS + 120 });
  await drained();
}

export async function listsOfWrongThings({ site, world, api, operate }) {
  const [account, wrong] = [await site.account(), (count) => times(count, () => ({}))];
  await api("POST", "/votes", account, { votes: wrong(170_000) }, { status: 400 });
  await api("PATCH", `/subreddits/${world.written}`, account, { rules: wrong(170_000) }, { status: 400 });
  await operate("POST", "/import", { threads: wrong(500_000) }, { status: 400 });
}
