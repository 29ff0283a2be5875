import { randomBytes, scryptSync, timingSafeEqual } from "node:crypto";
import { accountNamed, findAccount } from "../../db/accounts.ts";
import { unwrap, isRefused, Refusal } from "../../domain/errors.ts";
import { shardOfAccount, shardOfToken } from "../../durable-objects/account-shard/client.ts";
import { addressOf, type Caller, authenticateWrite, tokenOf } from "../caller.ts";
import { throttleAddress } from "./placement.ts";

// Usernames are public, so an unknown one may be refused faster than a wrong password.
const wrongPassword = (): Refusal => new Refusal("wrong_password", "the username or the password is wrong");

export async function logIn(caller: Caller, username: string, password: string): Promise<string> {
  await throttleAddress(caller, "ADDRESS_LOGINS");
  const account = await findAccount(username);
  if (!account) throw wrongPassword();
  const [shard, address] = [shardOfAccount(account.id), addressOf(caller)];
  const attempt = await shard.beginAttempt(account.id, address);
  if (isRefused(attempt) && attempt.refused === "not_found") throw wrongPassword();
  const { passwordHash } = unwrap(attempt);
  const token =
    passwordHash && passwordMatches(password, passwordHash) && (await shard.logIn(account.id, address, passwordHash));
  if (!token) throw wrongPassword();
  return unwrap(token);
}

export async function logOut(caller: Caller): Promise<void> {
  const token = tokenOf(caller);
  unwrap(await shardOfToken(token).logOut(token));
}

/** Ends the account's other sessions. A provisioned account has no current password to give. */
export async function changePassword(caller: Caller, current: string | undefined, next: string): Promise<void> {
  const [token, address] = [tokenOf(caller), addressOf(caller)];
  const shard = shardOfToken(token);
  const { id } = await authenticateWrite(caller, []);
  const { passwordHash } = unwrap(await shard.beginAttempt(id, address));
  if (passwordHash !== null && !(current !== undefined && passwordMatches(current, passwordHash))) {
    throw new Refusal("forbidden", "current_password is wrong", { field: "current_password" });
  }
  // Charged only now, so that someone with a stolen token cannot use up the changes that would shut them out.
  await authenticateWrite(caller, [], "PASSWORD_CHANGES");
  unwrap(await shard.setPassword(token, address, hashPassword(next)));
}

export async function issueToken(name: string): Promise<string> {
  const { id } = await accountNamed(name);
  return unwrap(await shardOfAccount(id).issueToken(id));
}

export async function revokeTokens(name: string): Promise<void> {
  const { id } = await accountNamed(name);
  unwrap(await shardOfAccount(id).revokeTokens(id));
}

// The most work that the platform allows. Each hash records its own cost, so that this can rise.
const COST = { N: 2 ** 14, r: 8, p: 5 };

const derive = (password: string, salt: string, cost: typeof COST): Buffer =>
  scryptSync(password.normalize("NFKC"), salt, 32, cost);

export function hashPassword(password: string): string {
  const salt = randomBytes(16).toString("base64url");
  return ["scrypt", COST.N, COST.r, COST.p, salt, derive(password, salt, COST).toString("base64url")].join("$");
}

function passwordMatches(password: string, hash: string): boolean {
  const [, N, r, p, salt = "", expected = ""] = hash.split("$");
  return timingSafeEqual(
    derive(password, salt, { N: Number(N), r: Number(r), p: Number(p) }),
    Buffer.from(expected, "base64url"),
  );
}
