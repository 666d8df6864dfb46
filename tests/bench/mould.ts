import { varint } from "./etcd";
import { stamp } from "./traits";

/** A number is a container's count of restarts, below 128. */
export type Traits = Record<string, string | Date | number>;
type Spelling = (trait: Traits[string]) => string;

/** In a container's status, the count of restarts is field 5 and is followed by field 6. */
export const inProtobuf: Spelling = (trait) => {
  if (typeof trait === "number") return `\x28${varint(trait)}\x32`;
  return typeof trait === "string" ? trait : varint(trait.getTime() / 1000);
};

export const inYaml: Spelling = (trait) => {
  if (typeof trait === "number") return `restartCount: ${trait}`;
  return typeof trait === "string" ? trait : stamp(trait);
};

/**
 * An object as the API server or kubectl encoded it, from which others are cast by swapping its traits. That is a
 * hundred times quicker than to have each encoded. Bytes are held as Latin-1 text.
 */
export class Mould {
  readonly #parts: { text: string; trait?: string }[];

  constructor(
    encoded: string,
    traits: Traits,
    readonly spell: Spelling,
  ) {
    const names = new Map(Object.entries(traits).map(([name, trait]) => [spell(trait), name]));
    const any = [...names.keys()].map((text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).join("|");
    this.#parts = encoded.split(new RegExp(`(${any})`)).map((text) => ({ text, trait: names.get(text) }));
  }

  cast(traits: Traits) {
    let cast = "";
    for (const { text, trait } of this.#parts) {
      const own = trait ? this.spell(traits[trait] ?? "") : text;
      if (this.spell === inProtobuf && own.length !== text.length) throw new Error(`${trait} ${own} is too long.`);
      cast += own;
    }
    return cast;
  }
}
