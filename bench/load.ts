import net from "node:net";

// A load generator on raw loopback sockets. It shares the machine with the server, so it must be cheap.

export interface LoadRequest {
  /** From the root. */
  path: string;
  ip: string;
  token?: string;
  cookie?: string;
  body?: object;
  /** Called when the whole reply has arrived. */
  done?: (ok: boolean) => void;
}

export interface LoadOptions {
  port: number;
  seconds: number;
  next: () => LoadRequest;
  /** Requests a second, on a fixed schedule. Latency then counts from when each was due. Without it, as fast as replies come. */
  rate?: number;
  /** The most requests in flight at once. */
  connections?: number;
}

export interface LoadResult {
  count: number;
  seconds: number;
  /** By status. */
  refused: Record<number, number>;
  refusals: number;
  p50: number;
  p99: number;
  bytesEach: number;
}

const CONNECTIONS = 64;
const LAST_CHUNK = "\r\n0\r\n\r\n";

function encode({ path, ip, token, cookie, body }: LoadRequest): string {
  const text = body ? JSON.stringify(body) : "";
  return (
    `${body ? "POST" : "GET"} ${path} HTTP/1.1\r\nhost: 127.0.0.1\r\ncf-connecting-ip: ${ip}\r\n` +
    (token ? `authorization: Bearer ${token}\r\n` : "") +
    (cookie ? `cookie: ${cookie}\r\n` : "") +
    (body ? `content-type: application/json\r\ncontent-length: ${Buffer.byteLength(text)}\r\n` : "") +
    `\r\n${text}`
  );
}

/** One keep-alive connection, with one request in flight at a time. */
class Connection {
  bytes = 0;
  readonly #socket: net.Socket;
  #status = 0;
  #remaining = 0;
  #tail = "";
  #waiter: { resolve: (status: number) => void; reject: (error: Error) => void } | undefined;

  constructor(port: number) {
    const buffer = Buffer.allocUnsafe(1 << 18);
    const onread = { buffer, callback: (size: number): boolean => (this.#receive(buffer.subarray(0, size)), true) };
    this.#socket = net
      .connect({ host: "127.0.0.1", port, noDelay: true, onread })
      .setTimeout(30_000, () => this.#waiter?.reject(new Error("no reply in 30 s")))
      .on("error", (error) => this.#waiter?.reject(error))
      .on("end", () => this.#waiter?.reject(new Error("the server hung up")));
  }

  send(request: LoadRequest): Promise<number> {
    [this.#status, this.#tail] = [0, ""];
    this.#socket.write(encode(request));
    return new Promise((resolve, reject) => (this.#waiter = { resolve, reject }));
  }

  close(): void {
    this.#socket.destroy();
  }

  #receive(data: Buffer): void {
    this.bytes += data.length;
    if (this.#status === 0) {
      const bodyAt = data.indexOf("\r\n\r\n") + 4;
      if (bodyAt < 4) return this.#waiter?.reject(new Error("a reply's head arrived in pieces"));
      const head = data.toString("latin1", 0, bodyAt);
      this.#status = Number(head.slice(9, 12));
      this.#remaining = Number(/content-length: (\d+)/i.exec(head)?.[1] ?? Infinity) + bodyAt;
    }
    this.#remaining -= data.length;
    if (this.#remaining === Infinity) this.#tail = (this.#tail + data.subarray(-7).toString("latin1")).slice(-7);
    if (this.#remaining <= 0 || this.#tail === LAST_CHUNK) this.#waiter?.resolve(this.#status);
  }
}

export async function load(options: LoadOptions): Promise<LoadResult> {
  const { port, seconds, next, rate } = options;
  const connections = Array.from({ length: options.connections ?? CONNECTIONS }, () => new Connection(port));
  const latencies: number[] = [];
  const refused: Record<number, number> = {};
  const start = performance.now();
  let scheduled = 0;
  const drive = async (connection: Connection): Promise<void> => {
    // A schedule that the server cannot keep up with is cut off too.
    while (performance.now() - start < (rate ? 2 : 1) * seconds * 1000) {
      const due = rate ? start + (scheduled++ * 1000) / rate : performance.now();
      if (due - start >= seconds * 1000) return;
      while (rate && performance.now() < due)
        await new Promise((resolve) => setTimeout(resolve, Math.max(0, due - performance.now())));
      const request = next();
      const status = await connection.send(request);
      if (status < 300) latencies.push(performance.now() - due);
      else refused[status] = (refused[status] ?? 0) + 1;
      request.done?.(status < 300);
    }
  };
  await Promise.all(connections.map(drive)).finally(() => connections.forEach((connection) => connection.close()));
  const sorted = Float64Array.from(latencies).sort();
  const at = (share: number): number => sorted[Math.floor(sorted.length * share)] ?? Number.NaN;
  const bytes = connections.reduce((sum, connection) => sum + connection.bytes, 0);
  const count = sorted.length;
  return {
    count,
    seconds: (performance.now() - start) / 1000,
    refused,
    refusals: Object.values(refused).reduce((sum, each) => sum + each, 0),
    p50: at(0.5),
    p99: at(0.99),
    bytesEach: bytes / count,
  };
}
