import type { CommentView } from "../../src/domain/views/items.ts";
import type { Client } from "../client.ts";
import type { SizedSite } from "./site.ts";

/** Each is given the number of its round. They run in this order. */
export function writesOf(
  client: Client,
  { thread, reader, posts }: SizedSite,
): Record<string, (round: number) => Promise<unknown>> {
  const api = <Reply>(method: string, path: string, body?: object): Promise<Reply> =>
    client.api<Reply>(method, path, reader, body);
  const account = (round: number): object => ({ username: `member${round}`, password: "a long enough password" });
  const value = (round: number): number => (round % 2 === 0 ? -1 : 1);
  let comment = "";
  return {
    Vote: (round) => api("POST", "/vote", { item_id: posts.at(-1 - round), item_type: "post", value: 1 }),
    "Vote, short route": (round) =>
      client.send("POST", `/posts/${thread.post}/vote`, reader, { direction: value(round) === 1 ? "up" : "down" }),
    "100 votes": (round) => {
      const votes = thread.comments
        .slice(0, 100)
        .map((item_id) => ({ item_id, item_type: "comment", value: value(round) }));
      return api("POST", "/votes", { votes });
    },
    Post: () => api("POST", "/posts", { subreddit_id: "big", title: "A post", kind: "text" }),
    Comment: async () =>
      ({ comment_id: comment } = await api<CommentView>("POST", "/comments", { post_id: thread.post, body: "Text" })),
    "Reddit reply": (round) =>
      client.send(
        "POST",
        "/api/comment",
        reader,
        new URLSearchParams({ thing_id: `t3_${thread.post}`, text: `Reply ${round}` }),
      ),
    Edit: () => api("PATCH", `/comments/${comment}`, { body: "Other text" }),
    Remove: () => api("POST", `/items/${comment}/remove`),
    Delete: () => api("DELETE", `/comments/${comment}`),
    Unsubscribe: (round) => api("DELETE", `/subreddits/other${round}/subscribe`),
    "Create a subreddit": async (round) => {
      await api("POST", "/subreddits", { name: `made${round}` });
      await api("DELETE", `/subreddits/made${round}/subscribe`);
    },
    Subscribe: (round) => api("POST", `/subreddits/other${round}/subscribe`),
    "Sign up": (round) => client.api("POST", "/accounts", undefined, account(round)),
    "Log in": (round) => client.api("POST", "/sessions", undefined, account(round)),
    Ban: (round) => api("PUT", `/subreddits/big/bans/member${round}`),
  };
}
