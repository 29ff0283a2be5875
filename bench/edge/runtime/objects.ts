import { DurableObject } from "cloudflare:workers";
import { Activity, holding, intercept, meterStorage, type Methods, remote, used } from "./meter.ts";

export type ObjectClass = new (state: DurableObjectState, env: unknown) => object;

interface Alarm {
  dueAt: number;
  isRinging: boolean;
  ring(): Promise<unknown>;
}

/** Alarms are kept here, by object, since the runtime's own would not follow the clock when it jumps. */
export const alarms = new Map<string, Alarm>();

function methodsOf(prototype: object): string[] {
  if (prototype === DurableObject.prototype || prototype === Object.prototype) return [];
  return [...Object.getOwnPropertyNames(prototype), ...methodsOf(Object.getPrototypeOf(prototype) as object)];
}

function distantStub(stub: Methods): Methods {
  const method =
    (name: string) =>
    (...args: unknown[]): unknown =>
      remote("calls", () => stub[name]!(...args));
  return new Proxy({}, { get: (_, name: string) => (name === "then" ? undefined : method(name)) });
}

/**
 * Puts a network before `namespace`, and returns a class to serve it. That class forwards to an instance of the
 * product's, from the isolate that `classFor` picks, and replaces the instance whenever it would have hibernated.
 */
export function hostObjects(namespace: DurableObjectNamespace, classFor: (hash: number) => ObjectClass): ObjectClass {
  const nearStub = namespace.get.bind(namespace) as unknown as (id: DurableObjectId) => Methods;
  intercept(namespace, ["get", "getByName"], (call) => distantStub(call() as Methods));

  class Host extends DurableObject<unknown> {
    readonly #activity = new Activity();
    readonly #key = this.ctx.id.toString();
    #instance: Methods | undefined;

    constructor(state: DurableObjectState, env: unknown) {
      super(state, env);
      const { id, storage } = state;
      meterStorage(storage);
      const ring = async (): Promise<unknown> => nearStub(id).ringAlarm!();
      const arm = async (time: number | Date = Infinity): Promise<void> => {
        used.rowsWritten++;
        const alarm = alarms.get(this.#key) ?? { dueAt: Infinity, isRinging: false, ring };
        alarms.set(this.#key, Object.assign(alarm, { dueAt: Number(time) }));
      };
      storage.setAlarm = storage.deleteAlarm = arm as () => Promise<void>;
      storage.getAlarm = async () => {
        const dueAt = alarms.get(this.#key)?.dueAt ?? Infinity;
        return dueAt === Infinity ? null : dueAt;
      };
    }

    ringAlarm(): Promise<unknown> {
      used.alarms++;
      return this.forward("alarm", []);
    }

    forward(method: string, args: unknown[]): Promise<unknown> {
      if (this.#activity.hasHibernated) this.#instance = undefined;
      const Product = classFor(Number.parseInt(this.#key.slice(0, 6), 16));
      return Activity.current.run(this.#activity, holding, () => {
        this.#instance ??= new Product(this.ctx, this.env) as Methods;
        return this.#instance[method]!(...args);
      });
    }
  }

  for (const method of methodsOf(classFor(0).prototype as object).filter((name) => name !== "constructor")) {
    (Host.prototype as unknown as Methods)[method] = function (this: Host, ...args) {
      return this.forward(method, args);
    };
  }
  return Host;
}
