import { unwrap, isUnavailable } from "../domain/errors.ts";
import { requestViewer } from "../durable-objects/account-shard/client.ts";
import type { ViewerRequest, Viewer } from "../durable-objects/account-shard/viewer.ts";
import { type Caller, isOperator } from "./caller.ts";

/**
 * The account behind a read. A bad token is refused. It is null for anyone anonymous, and also while the account's
 * shard is down, so that public pages still load.
 */
export async function viewerOf(caller: Caller, wanted: Omit<ViewerRequest, "token"> = {}): Promise<Viewer | null> {
  if (caller.token === null || isOperator(caller)) return null;
  try {
    return unwrap(await requestViewer({ token: caller.token, ...wanted }));
  } catch (error) {
    if (isUnavailable(error)) return null;
    throw error;
  }
}
