import { admit, isYoung, type Roll } from "../src/domain/integrity/regulars.ts";
import type { PastVote, PlacedItem } from "../src/domain/integrity/lockstep.ts";
import type { Origin, Standing, VoterSnapshot } from "../src/domain/integrity/standing.ts";
import { FOUNDING, isTrusted } from "../src/domain/integrity/trust.ts";
import { takePart, type Attendance, type Voter } from "../src/domain/integrity/voters.ts";

export interface Person {
  id: number;
  createdAt: number;
  karma: number;
  origin: Origin;
  /** When they joined each of their subreddits. */
  joined: Map<string, number>;
  /** The operator provisioned those memberships. */
  provisioned?: boolean;
}

interface Account extends Voter {
  karma: number;
  attendance: Record<string, Partial<Attendance>>;
  /** Both newest first. */
  pastVotes: PastVote[];
  written: (PlacedItem & { id: string })[];
}

const NOBODY: Roll = { regulars: 0, day: 0, admitted: 0 };

/** What one account shard knows. Records are replaced and never changed, so a copy can share them. */
export class People {
  readonly #accounts: Map<number, Account>;
  readonly #rolls: Map<string, Roll>;
  readonly #founding: typeof FOUNDING;

  constructor(parent?: People) {
    this.#accounts = new Map(parent && parent.#accounts);
    this.#rolls = new Map(parent && parent.#rolls);
    this.#founding = parent ? { ...parent.#founding } : { voters: 0, members: 0 };
  }

  /** The person's account, which is made on first use. */
  account({ id, createdAt, karma, joined, provisioned = false }: Person): Account {
    const known = this.#accounts.get(id);
    if (known) return known;
    const attendance: Account["attendance"] = {};
    for (const subreddit of provisioned ? joined.keys() : []) {
      attendance[subreddit] = { vouched: true, regular: true };
      this.#addRegular(subreddit, {});
    }
    if (provisioned) this.#founding.members++;
    const unused = { votingDays: 0, lastVotingDay: 0, pastVotes: [], written: [] };
    return this.#accounts.set(id, { createdAt, karma, trusted: provisioned, attendance, ...unused }).get(id)!;
  }

  change(who: Person, changes: Partial<Account>): void {
    this.#accounts.set(who.id, { ...this.account(who), ...changes });
  }

  pastVotes(account: number): PastVote[] {
    return this.#accounts.get(account)?.pastVotes ?? [];
  }

  isTrusted(who: Person): boolean {
    return isTrusted(this.account(who));
  }

  /** The snapshot for a new vote. What casting it changes is stored. */
  takePart(who: Person, subreddit: string, now: number, canVouch: boolean): VoterSnapshot {
    const [account, before] = [this.account(who), this.#attendance(who, subreddit, now)];
    const roll = this.#rolls.get(subreddit) ?? NOBODY;
    const young = isYoung([roll], now);
    const founding = this.#founding;
    const { snapshot, voter, here } = takePart(account, before, {
      now,
      canVouch,
      karma: account.karma,
      origin: who.origin,
      isYoung: young,
      admitRegular: () => {
        const admission = admit(roll, young, { index: 0, of: 1 }, now);
        if (admission) this.#addRegular(subreddit, admission);
        return admission !== null;
      },
      admitFounder: () => founding.members < FOUNDING.members && founding.voters++ < FOUNDING.voters,
    });
    this.change(who, { ...voter, attendance: { ...account.attendance, [subreddit]: { ...before, ...here } } });
    return snapshot;
  }

  /** The standing that they would have in an established subreddit with room for more regulars. */
  standing(who: Person, subreddit: string, now: number): Standing {
    const [account, admits] = [this.account(who), { admitRegular: () => true, admitFounder: () => false }];
    const occasion = { now, karma: account.karma, origin: who.origin, canVouch: false, isYoung: false, ...admits };
    return takePart(account, this.#attendance(who, subreddit, now), occasion).snapshot.standing;
  }

  #attendance(who: Person, subreddit: string, now: number): Attendance {
    const joinedAt = who.joined.get(subreddit) ?? Infinity;
    const stored = this.account(who).attendance[subreddit];
    return { vouched: false, regular: false, days: 0, lastDay: 0, ...stored, since: joinedAt <= now ? joinedAt : null };
  }

  #addRegular(subreddit: string, admission: Partial<Roll>): void {
    const roll = this.#rolls.get(subreddit) ?? NOBODY;
    this.#rolls.set(subreddit, { ...roll, ...admission, regulars: roll.regulars + 1 });
  }
}
