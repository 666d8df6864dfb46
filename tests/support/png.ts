import { inflateSync } from "node:zlib";

/** A picture of one colour filters down to a handful of byte values; any text or edge brings many more. */
export function isBlank(png: Buffer) {
  const data: Buffer[] = [];
  for (let at = 8; at < png.length; at += png.readUInt32BE(at) + 12) {
    if (png.toString("latin1", at + 4, at + 8) === "IDAT")
      data.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  }
  const values = new Set<number>();
  return !inflateSync(Buffer.concat(data)).some((byte) => values.add(byte).size > 24);
}
