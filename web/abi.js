// The C ABI in WebAssembly: the module, its memory, its structs and its statuses.

import { CODES, STRUCTS } from "./generated.js";

export const NONE = 0xffffffff;
const PAGE = 65536;

/** @type {Record<string, (...values: (number | bigint)[]) => number>} */
let functions;
/** @type {WebAssembly.Memory} */
let memory;
/** Where memory that has never been used begins. */
let top = 0;
/** Blocks that have been given back, by their size. @type {Map<number, number[]>} */
const spare = new Map();

/**
 * Loads the library. Await it before anything else.
 * @param {BufferSource} [wasm] The bytes of `rankle.wasm`, if they are not to be loaded from this package.
 */
export async function init(wasm) {
  const url = new URL("./build/rankle.wasm", import.meta.url);
  const bytes = wasm ?? (url.protocol === "file:"
    ? await (await files()).readFile(url)
    : await (await fetch(url)).arrayBuffer());
  const { instance } = await WebAssembly.instantiate(/** @type {BufferSource} */ (bytes));
  // Objects live in the first instance.
  if (memory) return;
  functions = /** @type {any} */ (instance.exports);
  memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
  top = memory.buffer.byteLength;
}

/** Node's files, under a name that bundlers do not follow. @returns {Promise<any>} */
export function files(module = "node:fs/promises") {
  return import(/* webpackIgnore: true */ /* @vite-ignore */ module);
}

/** Why a call failed. A call that fails changes nothing. */
export class RankleError extends Error {
  /**
   * @param {(typeof CODES)[number]} code
   * @param {string} [subject] The name or word that was at fault.
   * @param {string} [message] What to say in place of the subject and the code's own message.
   */
  constructor(code, subject, message) {
    const cause = textAt(exported("message")(CODES.indexOf(code) + 1));
    super(message ?? (subject === undefined ? cause : `${subject}: ${cause}`));
    this.name = "RankleError";
    this.code = code;
    this.subject = subject;
  }
}

/** @param {string} name */
function exported(name) {
  if (!memory) throw new Error("await init() before using rankle");
  return functions[`rankle_${name}`];
}

/** Calls `rankle_NAME`. @param {string} name @param {(number | bigint)[]} values @param {string} [subject] */
export function call(name, values, subject) {
  const status = exported(name)(...values);
  if (status !== 0) throw new RankleError(CODES[status - 1], subject);
}

/** An index for C. One that it cannot hold becomes one that it refuses. @param {number} index */
export const narrow = (index) => (index === index >>> 0 ? index : NONE);

// Growing the memory detaches any view of it, so none is kept.
export const view = () => new DataView(memory.buffer);
/** @type {(at: number, count: number) => Uint8Array} */
export const bytesAt = (at, count) => new Uint8Array(memory.buffer, at, count).slice();
/** @type {(at: number, count: number) => number[]} */
export const wordsAt = (at, count) => [...new Uint32Array(memory.buffer, at, count)];
/** @type {(at: number, count: number) => number[]} */
export const floatsAt = (at, count) => [...new Float32Array(memory.buffer, at, count)];

/** @param {number} at */
export function textAt(at) {
  const rest = new Uint8Array(memory.buffer, at);
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(rest.subarray(0, rest.indexOf(0)));
}

/** @typedef {keyof typeof STRUCTS} Struct */
/** @template {Struct} S @typedef {keyof (typeof STRUCTS)[S]["fields"]} Field */

/** The fields of the struct at `at`. @template {Struct} S @param {S} struct @param {number} at */
export function structAt(struct, at) {
  const data = /** @type {any} */ (view());
  const read = Object.entries(STRUCTS[struct].fields)
    .map(([name, [offset, type]]) => [name, Number(data[`get${type}`](at + offset, true))]);
  return /** @type {Record<Field<S>, number>} */ (Object.fromEntries(read));
}

/** @type {FinalizationRegistry<Arena>} */
const collected = new FinalizationRegistry((arena) => arena.free());

/** Blocks of the module's memory that are given back together. */
export class Arena {
  /** @type {[at: number, size: number][]} */
  #blocks = [];

  /** An arena that lasts as long as `owner`. @param {object} owner */
  static of(owner) {
    const arena = new Arena();
    collected.register(owner, arena);
    return arena;
  }

  /** Lends an arena for one call. @template T @param {(arena: Arena) => T} body */
  static lend(body) {
    const arena = new Arena();
    try {
      return body(arena);
    } finally {
      arena.free();
    }
  }

  free() {
    for (const [at, size] of this.#blocks.splice(0)) spare.get(size)?.push(at);
  }

  /** @param {number} bytes */
  take(bytes) {
    exported("message");
    const size = 2 ** Math.ceil(Math.log2(Math.max(bytes, 16)));
    if (!spare.has(size)) spare.set(size, []);
    let at = spare.get(size)?.pop();
    if (at === undefined) {
      if (!(top + size < 2 ** 31)) throw new RankleError("tooLarge");
      const short = top + size - memory.buffer.byteLength;
      if (short > 0) memory.grow(Math.ceil(short / PAGE));
      [at, top] = [top, top + size];
    }
    this.#blocks.push([at, size]);
    return at;
  }

  /** @param {ArrayBufferView} array */
  copy(array) {
    const at = this.take(array.byteLength);
    new Uint8Array(memory.buffer).set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), at);
    return at;
  }

  /**
   * An array of structs. Fields that are left out are zero.
   * @template {Struct} S @param {S} struct @param {readonly Partial<Record<Field<S>, number | bigint>>[]} items
   */
  structs(struct, items) {
    const { bytes, fields } = /** @type {any} */ (STRUCTS[struct]);
    const data = /** @type {any} */ (new DataView(new ArrayBuffer(bytes * items.length)));
    items.forEach((item, index) => {
      for (const [name, value] of Object.entries("size" in fields ? { size: bytes, ...item } : item)) {
        const [offset, type] = fields[name];
        data[`set${type}`](index * bytes + offset, value, true);
      }
    });
    return this.copy(data);
  }

  /** @param {readonly number[]} words */
  words(words) {
    return this.copy(Uint32Array.from(words));
  }

  /** @param {ArrayLike<number>} numbers */
  floats(numbers) {
    return this.copy(Float32Array.from(numbers));
  }

  /** @param {string} text */
  text(text) {
    // C would read only as far as the zero.
    if (text.includes("\0")) throw new RankleError("unknownName", JSON.stringify(text));
    return this.copy(new TextEncoder().encode(`${text}\0`));
  }

  /** @param {readonly string[]} texts */
  texts(texts) {
    return this.words(texts.map((text) => this.text(text)));
  }
}

/**
 * Calls `rankle_NAME` with a place for one word after `values`, and returns that word.
 * @param {string} name @param {(number | bigint)[]} values @param {string} [subject]
 */
export function ask(name, values, subject) {
  return Arena.lend((arena) => {
    const result = arena.take(4);
    call(name, [...values, result], subject);
    return wordsAt(result, 1)[0];
  });
}

/** @param {ArrayBuffer | ArrayBufferView} bytes */
export function viewOf(bytes) {
  return ArrayBuffer.isView(bytes) ? bytes : new DataView(bytes);
}

/** `item` of each index below `count`. @template T @param {number} count @param {(index: number) => T} item */
export function listOf(count, item) {
  return Array.from({ length: count }, (_, index) => item(index));
}

/** @template T @typedef {Record<string, T> | ReadonlyMap<string, T>} Table */

/** @template T @param {Table<T>} [table] @returns {[string, T][]} */
export function entries(table = {}) {
  return table instanceof Map ? [...table] : Object.entries(table);
}

/** The address of each pack's or learner's handle. @type {WeakMap<object, number>} */
export const handles = new WeakMap();

/** Null, which C refuses, for anything else. @param {object} owner */
export const handle = (owner) => handles.get(owner) ?? 0;
