// Keeps an open thread current, from the live socket or, while that is refused, by polling the API.
import { itemOf, repliesTo, revise } from "./items.js";
import { fetchPage } from "./requests.js";
import { hearScore, isSettling } from "./votes.js";

const POLL_MS = 10_000;
const RETRY_MS = 30_000;
/** Longer than the server keeps a page, so that a read which follows news has that news in it. */
const CACHE_MS = 1200;
const ARRIVALS_AT_ONCE = 20;
/** A tab that is left open on a busy thread must not grow for ever. */
const MAX_COMMENTS = 3000;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const flatten = (comments) => comments.flatMap((comment) => [comment, ...flatten(comment.replies)]);

function hasChanged(item, { state, locked, edited_at }) {
  return (item.dataset.revision || "live false null") !== `${state} ${locked} ${edited_at}`;
}

class Thread {
  #element;
  #post;
  #since;
  #line = Promise.resolve();
  /** When the socket last spoke of each score. A poll is older news than that. */
  #heardAt = new Map();

  constructor(element) {
    this.#element = element;
    this.#post = element.dataset.post;
    this.#since = Date.parse(element.dataset.since) - CACHE_MS;
  }

  hear(frame) {
    for (const id of Object.keys(frame.scores)) this.#heardAt.set(id, performance.now());
    this.#show(frame);
  }

  async poll() {
    const askedAt = performance.now();
    const read = async (path) => {
      const response = await fetch(`/api/v1/posts/${this.#post}${path}`, { cache: "no-cache" });
      return response.ok ? response.json() : Promise.reject(new Error(`the API answered ${response.status}`));
    };
    const { sort = "best", focus } = this.#element.dataset;
    const place = focus ? `cursor=${sort}.${focus}` : `sort=${sort}`;
    const [post, tree] = await Promise.all([read(""), read(`/comments?${place}`)]);
    const newest = tree.next_cursor && !focus && sort !== "new" ? await read("/comments?sort=new&limit=50") : null;
    const comments = flatten([...tree.comments, ...(newest?.comments ?? [])]);
    const scores = [[post.post_id, post.score], ...comments.map(({ comment_id, score }) => [comment_id, score])];
    const unheard = scores.filter(([id]) => !isSettling(id) && !(this.#heardAt.get(id) > askedAt - CACHE_MS));
    this.#show({ post, comments, num_comments: post.num_comments, scores: Object.fromEntries(unheard) });
  }

  #show({ scores, num_comments: count, post, comments }) {
    for (const [id, score] of Object.entries(scores)) hearScore(id, score);
    const label = `${count.toLocaleString("en")} comment${count === 1 ? "" : "s"}`;
    document.querySelector("[data-comment-count]").textContent = label;
    // In line, so that a reply is never placed before its parent has been.
    this.#line = this.#line.then(() => Promise.allSettled([this.#revisePost(post), this.#place(comments)]));
  }

  async #revisePost(post) {
    if (!post || !hasChanged(itemOf(this.#post), post)) return;
    await pause(CACHE_MS);
    const { page, problem } = await fetchPage(location.pathname);
    if (!problem) revise(itemOf(this.#post), itemOf(this.#post, page));
  }

  #wanted(comments) {
    const hasRoom = this.#element.getElementsByClassName("comment").length < MAX_COMMENTS;
    const wanted = new Map();
    for (const comment of comments) {
      const [item, parent] = [itemOf(comment.comment_id), comment.parent_id ?? this.#post];
      const isNew =
        hasRoom && Date.parse(comment.created_at) > this.#since && (wanted.has(parent) || repliesTo(parent));
      if (item ? hasChanged(item, comment) : isNew) wanted.set(comment.comment_id, parent);
    }
    return [...wanted].slice(0, ARRIVALS_AT_ONCE);
  }

  async #place(comments) {
    const wanted = this.#wanted(comments);
    if (wanted.length === 0) return;
    if (wanted.some(([id]) => itemOf(id))) await pause(CACHE_MS);
    const { page, problem } = await fetchPage(
      `/app/arrivals/${this.#post}?${wanted.map(([id]) => `id=${id}`).join("&")}`,
    );
    for (const [id, parent] of problem ? [] : wanted) {
      const [item, fresh, list] = [itemOf(id), itemOf(id, page), repliesTo(parent)];
      if (!fresh) continue;
      if (item) revise(item, fresh);
      else {
        fresh.classList.add("fresh");
        const isNewestFirst = this.#element.dataset.sort === "new";
        list.insertBefore(fresh, isNewestFirst ? list.firstChild : list.querySelector(":scope > .more"));
      }
    }
  }
}

/** A tab that is out of sight gives up its socket, and catches up when it is seen again. */
export function follow(element) {
  const thread = new Thread(element);
  const badge = element.querySelector(".live");
  let [socket, timer, triedAt] = [null, 0, 0];
  const isLive = () => socket?.readyState === WebSocket.OPEN;

  function say(state, text) {
    badge.dataset.state = state;
    badge.textContent = text;
  }

  async function poll() {
    timer = 0;
    if (document.hidden) return;
    const [{ status }] = await Promise.allSettled([thread.poll()]);
    if (isLive()) return;
    say("polling", status === "fulfilled" ? "Updating" : "Offline");
    pollIn(POLL_MS);
    if (!socket && Date.now() - triedAt > RETRY_MS) connect();
  }

  function pollIn(ms) {
    clearTimeout(timer);
    timer = setTimeout(() => void poll(), ms);
  }

  function connect() {
    triedAt = Date.now();
    const opened = new WebSocket(`${location.origin.replace("http", "ws")}/api/v1/posts/${element.dataset.post}/live`);
    socket = opened;
    opened.onopen = () => {
      say("live", "Live");
      // For whatever happened between the page and the socket.
      pollIn(CACHE_MS);
    };
    opened.onmessage = ({ data }) => {
      const frame = JSON.parse(data);
      thread.hear(frame);
      if (frame.partial && !timer) pollIn(POLL_MS);
    };
    opened.onclose = () => {
      if (socket !== opened) return;
      socket = null;
      say("polling", "Updating");
      // A deploy closes every socket at once, so their readers spread out.
      pollIn(CACHE_MS + Math.random() * 3000);
    };
  }

  document.addEventListener("visibilitychange", () => {
    socket?.close();
    socket = null;
    if (!document.hidden) connect();
  });
  if (!document.hidden) connect();
}
