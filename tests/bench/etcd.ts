// Writes to a lab's etcd over gRPC, since its JSON gateway is several times slower. Bytes are held as Latin-1 text.
import { once } from "node:events";
import { type ClientHttp2Session, connect } from "node:http2";

/** etcd takes at most 128 operations and 1.5 MiB in a transaction. */
const MOST = { operations: 128, bytes: 2 ** 20 };

export function varint(value: number): string {
  return value < 128
    ? String.fromCharCode(value)
    : String.fromCharCode(128 + (value % 128)) + varint(Math.floor(value / 128));
}

const field = (number: number, bytes: string) => varint(number * 8 + 2) + varint(bytes.length) + bytes;

/** The operations of a `TxnRequest`. */
export const put = (key: string, value: string) => field(2, field(2, field(1, key) + field(2, value)));
export const remove = (key: string) => field(2, field(3, field(1, key)));

export class Etcd {
  readonly #session: ClientHttp2Session;

  constructor(address: string) {
    // A broken session fails its requests too, which is where it is reported.
    this.#session = connect(address).on("error", () => {});
  }

  /** In as few transactions as it takes. */
  async commit(operations: Iterable<string>) {
    let batch: string[] = [];
    let bytes = 0;
    for (const operation of operations) {
      if (batch.length === MOST.operations || bytes > MOST.bytes) {
        await this.#transact(batch);
        [batch, bytes] = [[], 0];
      }
      batch.push(operation);
      bytes += operation.length;
    }
    await this.#transact(batch);
  }

  close() {
    this.#session.destroy();
  }

  async #transact(operations: string[]) {
    const message = Buffer.from(`\0\0\0\0\0${operations.join("")}`, "latin1");
    message.writeUInt32BE(message.length - 5, 1);
    const call = {
      ":method": "POST",
      ":path": "/etcdserverpb.KV/Txn",
      "content-type": "application/grpc",
      te: "trailers",
    };
    const stream = this.#session.request(call);
    const answer: Record<string, string> = {};
    for (const part of ["response", "trailers"]) stream.on(part, (headers) => Object.assign(answer, headers));
    await once(stream.end(message).resume(), "close");
    if (answer["grpc-status"] !== "0") throw new Error(`etcd refused: ${answer["grpc-message"]}`);
  }
}
