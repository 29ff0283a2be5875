import { COMMENT_SORTS, FEED_SORTS } from "../../../src/domain/ranking.ts";
import { unique } from "../../support/api.ts";
import { times } from "./content.ts";
import { EVERY_SUBSCRIPTION, form, MOST, WHOLE_ITEMS, WHOLE_LOG } from "./meter.ts";

export async function feeds({ world, read }) {
  const { founder, subreddits, written, links, archive, emptied } = world;
  for (const name of [written, ...links, archive, emptied, "all"]) {
    for (const path of [`/api/v1/r/${name}`, `/r/${name}/posts`, `/r/${name}`, `/r/${name}/feed.xml`]) await read(path);
    for (const sort of [...FEED_SORTS, "rising", "comments"]) await read(`/r/${name}/${sort}`, WHOLE_ITEMS);
  }
  const joined = subreddits.slice(0, 100).join("+");
  for (const sort of ["top", "rising", "comments"])
    await read(`/r/${joined}/${sort}`, { calls: 200 + WHOLE_ITEMS.calls });
  for (const sort of [...FEED_SORTS, "balanced"]) await read(`/api/v1/front?sort=${sort}`, EVERY_SUBSCRIPTION, founder);
  for (const sort of [...FEED_SORTS, "rising", "best", ""]) await read(`/${sort}`, EVERY_SUBSCRIPTION, founder);
}

export async function threads({ server, world, visit, api, read }) {
  const { founder, archive, threads } = world;
  for (const [i, { post, comments }] of Object.values(threads).entries()) {
    const [sort, last, page] = [
      `?sort=${COMMENT_SORTS[i % COMMENT_SORTS.length]}`,
      comments.at(-1),
      `/r/${archive}/comments/${post}`,
    ];
    for (const path of [`/api/v1/posts/${post}/comments`, `/posts/${post}/comments`, page]) await read(path + sort);
    for (const path of [`/api/v1/posts/${post}`, `/api/v1/comments/${last}`, `${page}/slug`, `${page}/slug/${last}`])
      await visit("GET", path);
    for (const path of [`/comments/${post}/slug`, `/comments/${post}/slug/${last}`]) await visit("GET", path, founder);
    await visit(
      "GET",
      `/app/arrivals/${post}?${comments
        .slice(-500)
        .map((id) => `id=${id}`)
        .join("&")}`,
    );
    await visit("GET", `/app/reply/${last}`, founder);

    const { json } = await visit("GET", `/comments/${post}${sort}&${MOST}`);
    const stub = json?.[1]?.data.children.at(-1).data.children ?? [];
    const repeated = times(1000, () => stub.at(-1) ?? last)
      .join()
      .slice(0, 55_000)
      .replace(/,\w*$/, "");
    for (const children of [stub.join(), repeated, comments.slice(-1500).join()].filter(Boolean)) {
      await visit("POST", "/api/morechildren", null, form({ link_id: `t3_${post}`, children }));
    }
    await visit("GET", `/api/morechildren?link_id=t3_${post}&children=${comments.slice(0, 200).join()}`);
  }
  const socket = new WebSocket(`${server.url}/api/v1/posts/${threads.wide.post}/live`);
  await new Promise((resolve) => socket.addEventListener("open", resolve));
  socket.close();
  await api("GET", `/posts/${threads.wide.post}/live`, null, undefined, { status: 400 });
}

export async function lists({ world, visit, read }) {
  const { founder, author, eraser, written, subreddits, posts, comments, archivedPosts, threads, caseId } = world;
  for (const { username: name } of [author, eraser]) {
    for (const rest of ["", "/posts", "/comments"]) await read(`/api/v1/users/${name}${rest}`, WHOLE_ITEMS);
    for (const rest of ["", "/about", "/overview?sort=top", "/submitted", "/comments?sort=controversial"])
      await read(`/user/${name}${rest}`, WHOLE_ITEMS);
    for (const rest of ["", "?show=comments"]) await read(`/u/${name}${rest}`, WHOLE_ITEMS);
  }
  const missing = times(100, (i) => `${Number(posts[0]) + 2000 * (i + 1) + 7}`);
  for (const ids of [posts, comments, archivedPosts, threads.imported.comments, threads.controls.comments, missing]) {
    const fullnames = ids.slice(0, 100).map((id) => `t${id.length > 16 ? 1 : 3}_${id}`);
    await visit("GET", `/api/info?id=${fullnames.join()}`, founder);
  }
  for (const names of [subreddits.slice(0, 100), times(100, () => unique("nowhere"))])
    await visit("GET", `/api/info?sr_name=${names.join()}`);
  const open = [
    "/api/v1/subreddits",
    "/subreddits/popular",
    "/app/communities",
    `/api/v1/subreddits/${written}`,
    `/r/${written}/about`,
    `/r/${written}/about/moderators`,
  ];
  const fixed = [
    "/api/v1/health",
    "/api/v1/health/parts",
    "/api/v1/challenge",
    "/api/v1/openapi.json",
    "/docs",
    "/app/signup",
    "/app/login",
    "/app/operator",
  ];
  for (const path of [...open, ...fixed]) await read(path);
  const own = [
    ...[
      "/me",
      "/me?raw_json=1",
      "/me/subscriptions",
      `/subreddits/${written}/bans`,
      `/subreddits/${written}/cases`,
      `/subreddits/${written}/queue?show=held`,
    ].map((path) => `/api/v1${path}`),
    ...["/communities?show=joined", "/communities/new", `/submit?r=${written}`, "/settings", "/settings/delete"].map(
      (path) => `/app${path}`,
    ),
    ...["settings", "bans", "moderators", "cases", "queue"].map((page) => `/app/r/${written}/${page}`),
    "/subreddits/mine/subscriber",
    `/r/${written}/about/banned`,
  ];
  for (const path of own) await read(path, {}, founder);
  for (const root of ["/api/v1", "/app"]) await read(`${root}/cases/${caseId}`, WHOLE_LOG, founder);
  for (const action of ["edit", "delete"]) await visit("GET", `/app/${action}/${posts[1]}`, author);
  await visit("GET", "/app/challenge", founder, undefined, { status: 404 });
}
