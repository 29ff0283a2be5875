import type { CommentContent } from "../../../domain/content.ts";
import { Refusal } from "../../../domain/errors.ts";
import { firstIdAt, firstImportId, THE_POST, timeOf } from "../../../domain/ids.ts";
import { baselineScore } from "../../../domain/integrity/score.ts";
import { startTally } from "../../../domain/integrity/tally.ts";
import { MAX_DEPTH } from "../../../domain/text.ts";
import type { ArchivedComment, ArchivedThread, ArchiveResult } from "../messages.ts";
import type { PostStore } from "../store.ts";

interface Placed {
  item: number;
  parent: number;
  depth: number;
  missing: number;
}

const TOP_LEVEL = { item: THE_POST, depth: -1 };
const SUBTREE = `WITH RECURSIVE subtree (item, depth) AS (
  SELECT item, depth FROM comments WHERE item = ?1
  UNION ALL SELECT c.item, c.depth FROM comments c JOIN subtree ON c.parent = subtree.item)`;

export function findBySource(store: PostStore, sourceId: string): Placed | undefined {
  return store.sql.first<Placed>("SELECT item, parent, depth, missing FROM comments WHERE source_id = ?", sourceId);
}

function freeItem(store: PostStore, createdAt: number): number {
  for (let time = createdAt; ; time++) {
    const last = store.sql.first<{ item: number }>(
      "SELECT item FROM comments WHERE item >= ? AND item < ? ORDER BY item DESC LIMIT 1",
      firstImportId(time),
      firstIdAt(time + 1),
    );
    if (!last) return firstImportId(time);
    if (timeOf(last.item + 1) === time) return last.item + 1;
  }
}

function parentOf(store: PostStore, { sourceId, parentSourceId }: ArchivedComment): { item: number; depth: number } {
  const parent = parentSourceId === null ? TOP_LEVEL : findBySource(store, parentSourceId);
  const field = "parent_source_id";
  if (!parent) throw new Refusal("invalid", `comment ${sourceId} came before its parent ${parentSourceId}`, { field });
  if (parent.depth >= MAX_DEPTH)
    throw new Refusal("too_deep", `comment ${sourceId} nests over ${MAX_DEPTH} deep`, { field });
  return parent;
}

/** Moves a stand-in and its replies under its real parent, unless that would make a loop or nest too deep. */
function move(store: PostStore, standIn: Placed, parent: { item: number; depth: number }): void {
  const shift = parent.depth + 1 - standIn.depth;
  const fits = store.sql.first(
    `${SUBTREE} SELECT 1 FROM (SELECT max(depth) AS deepest, max(item = ?2) AS loops FROM subtree) WHERE deepest <= ?3 AND NOT loops`,
    standIn.item,
    parent.item,
    MAX_DEPTH - shift,
  );
  if (!fits) return;
  store.sql.run(
    `${SUBTREE} UPDATE comments SET depth = depth + ?2 WHERE item IN (SELECT item FROM subtree)`,
    standIn.item,
    shift,
  );
  store.comments.update(standIn.item, { parent: parent.item });
  store.comments.countReplies(standIn.parent, -1);
  store.comments.countReplies(parent.item, 1);
}

const importedColumns = ({ missing, baseline }: ArchivedComment): Record<string, number> => ({
  missing: Number(missing),
  base_ups: baseline.ups,
  base_downs: baseline.downs,
});

/** Replaces the stand-in for a parent that the archive lacked with the real comment. */
function fillIn(store: PostStore, standIn: Placed, comment: ArchivedComment): number {
  const { writing, baseline } = comment;
  move(store, standIn, parentOf(store, comment));
  store.comments.rewrite({ ...standIn, ...writing }, importedColumns(comment));
  const keys = store.votable(standIn.item)?.keys;
  if (keys) store.comments.saveScore(keys, { tally: startTally(baseline) }, baselineScore(baseline));
  store.state.value.moderationVersion++;
  return standIn.item;
}

function add(store: PostStore, comment: ArchivedComment): number {
  const parent = parentOf(store, comment);
  const item = freeItem(store, comment.writing.createdAt);
  const content: CommentContent = { ...comment.writing, item, parent: parent.item, depth: parent.depth + 1 };
  store.comments.insert(content, baselineScore(comment.baseline), {
    source_id: comment.sourceId,
    ...importedColumns(comment),
  });
  return item;
}

/** Stores what is new in the thread. Call inside a transaction: it throws a refusal for a comment it cannot place. */
export function storeArchive(store: PostStore, thread: ArchivedThread): ArchiveResult {
  const created = !store.exists;
  if (created && thread.missing) throw new Refusal("invalid", "the post must be imported before its comments");
  if (created) {
    store.saveContent(thread.content);
    store.state.value.baseline = thread.baseline;
  }
  let changed = created;
  let newComments = 0;
  const items = thread.comments.map((comment) => {
    const known = findBySource(store, comment.sourceId);
    if (known && (comment.missing || !known.missing)) return known.item;
    changed = true;
    if (!comment.missing) newComments++;
    if (comment.writing.state === "live") store.state.value.numComments++;
    return known ? fillIn(store, known, comment) : add(store, comment);
  });
  if (changed) store.advance();
  return { created, newComments, items, snapshot: store.snapshot() };
}
