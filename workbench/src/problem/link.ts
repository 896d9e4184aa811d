/** A whole problem in a link. It stands after the `#`, which a browser sends to no server. */

import * as v from "valibot";
import { Problem } from "./problem";

const PREFIX = "#problem=";
/** Mail programs and chats cut longer links. */
const MOST_LETTERS = 8000;

/** The coded problem in a link, or undefined if `text` is no such link. */
export const codeIn = (text: string): string | undefined => /^\S*#problem=(\S*)$/.exec(text.trim())?.[1];

const through = (content: BlobPart, stream: GenericTransformStream): Response =>
  new Response(new Blob([content]).stream().pipeThrough(stream));

export async function linkTo(problem: Problem): Promise<string> {
  const json = JSON.stringify(problem, (_, value: unknown) => (value instanceof Uint8Array ? [...value] : value));
  const bytes = new Uint8Array(await through(json, new CompressionStream("gzip")).arrayBuffer());
  if (bytes.length > MOST_LETTERS * 0.75)
    throw { cause: "this problem is too large for a link", mend: "save its data, and send that file" };
  return (
    location.href.split("#")[0] +
    PREFIX +
    btoa(String.fromCodePoint(...bytes))
      .replaceAll("+", "-")
      .replaceAll("/", "_")
      .replaceAll("=", "")
  );
}

/** The problem that `code` holds. The checksum of gzip tells if it was cut or changed. */
export async function decode(code: string): Promise<Problem> {
  try {
    const letters = atob(code.slice(0, MOST_LETTERS).replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(letters, (letter) => letter.codePointAt(0)!);
    return v.parse(Problem, await through(bytes, new DecompressionStream("gzip")).json());
  } catch {
    throw {
      cause: "this link is damaged, perhaps cut short on its way",
      mend: "ask for it again; your own work is untouched",
    };
  }
}
