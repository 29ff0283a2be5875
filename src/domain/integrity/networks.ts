// Rules only ask whether two votes on an item share a network, so a label can stand in for its hash.
import { DAY } from "../time.ts";
import type { Vote } from "../vote.ts";

/** Votes on a post and its comments have their networks compared until the post is this old. */
export const NETWORK_LIFETIME = 30 * DAY;

/** No hash starts with this. */
export const LABEL = "#";

/** Deleted accounts count as one network, which is in every case about a network, so deleting frees no vote. */
export const DELETED_NETWORK = `${LABEL}deleted`;

/** A vote on an old post counts as if on a network of its own. */
export function onOwnNetwork(vote: Vote): Vote {
  const { voter, account } = vote;
  return voter.network === undefined ? vote : { ...vote, voter: { ...voter, network: LABEL + account } };
}
