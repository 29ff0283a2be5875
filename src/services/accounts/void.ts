import { unwrap } from "../../domain/errors.ts";
import { shardOfAccount } from "../../durable-objects/account-shard/client.ts";
import { accountNamed } from "./find.ts";

/** Voids every vote that the account has cast or will cast, or undoes that. The votes follow in the background. */
export async function setVoided(name: string, voided: boolean): Promise<void> {
  const { id } = await accountNamed(name);
  unwrap(await shardOfAccount(id).setVoided(id, voided));
}
