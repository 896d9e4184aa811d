import * as abi from "./abi.js";
import { Arena, RankleError, ask, call, handle, listOf, narrow, textAt } from "./abi.js";
import { STRUCTS } from "./generated.js";

/** The pack of each tableau that has one, and its place there. @type {WeakMap<Tableau, [Pack, number]>} */
const sources = new WeakMap();

/** @param {Tableau} tableau */
export const packOf = (tableau) => sources.get(tableau)?.[0];

/** What `rankle pack` wrote: constraints, tableaux or rules, and the learner that people start with. */
export class Pack extends abi.Resource {
  /** Checks a pack's bytes, and keeps a copy. @param {ArrayBuffer | ArrayBufferView} bytes */
  constructor(bytes) {
    super();
    const [pack, constraints, tableaux] = Arena.build(this, (arena) => {
      const [pack, counts] = [arena.take(STRUCTS.pack.bytes), arena.take(8)];
      call("pack_open", [arena.copy(abi.viewOf(bytes)), bytes.byteLength, pack]);
      call("pack_counts", [pack, counts, counts + 4]);
      return [pack, ...abi.wordsAt(counts, 2)];
    });
    abi.handles.set(this, pack);
    /** The name of each constraint. @readonly */
    this.constraints = Object.freeze(listOf(constraints, (index) => textAt(ask("pack_constraint", [pack, index]))));
    /** The input of each tableau. @readonly */
    this.inputs = Object.freeze(listOf(tableaux, (index) => textAt(ask("pack_input", [pack, index]))));
  }

  /** The first tableau that has this input, or the one at this place in `inputs`. @param {string | number} input */
  tableau(input) {
    return Arena.lend((arena) => {
      const [pack, example] = [handle(this), arena.take(STRUCTS.example.bytes)];
      const index = typeof input === "string" ? ask("pack_find_input", [pack, arena.text(input)], input) : narrow(input);
      call("pack_example", [pack, index, example, STRUCTS.example.bytes]);
      const { constraints: width, candidates, counts, reals } = abi.structAt("example", example);
      const view = abi.view();
      /** @param {number} cell */
      const mark = (cell) => (reals ? view.getFloat32(reals + 4 * cell, true) : view.getUint8(counts + cell));
      const marks = listOf(candidates, (row) => listOf(width, (column) => mark(row * width + column)));
      const tableau = new Tableau(marks, listOf(candidates, (row) => textAt(ask("pack_output", [pack, index, row]))));
      sources.set(tableau, [this, index]);
      return tableau;
    });
  }
}

/** The candidates of one input. */
export class Tableau {
  /**
   * A tableau that is made at run time, such as a recogniser's n-best list.
   * @param {readonly (readonly number[])[]} marks @param {readonly string[]} [outputs]
   */
  constructor(marks, outputs = []) {
    const even = new Set(marks.map((row) => row.length)).size === 1;
    if (!even || ![0, marks.length].includes(outputs.length)) throw new RankleError("badShape");
    /** A row for each candidate, with its marks on each constraint. @readonly */
    this.marks = Object.freeze(marks.map((row) => Object.freeze([...abi.expectNumbers(row)])));
    /** The name of each candidate, or none. @readonly */
    this.outputs = Object.freeze([...outputs]);
  }

  /** The index of the first candidate that has this output. @param {string} output */
  candidate(output) {
    if (!this.outputs.includes(output)) throw new RankleError("unknownName", output);
    return this.outputs.indexOf(output);
  }

  /**
   * The log likelihoods of an overt form, for `observe`: 0 for each of its parses, and −∞ for other candidates.
   * @param {string} form @returns {number[]}
   */
  hear(form) {
    const [source, count] = [sources.get(this), this.marks.length];
    if (!source) {
      if (!this.outputs.includes(form)) throw new RankleError("noMatch", form);
      return this.outputs.map((output) => (output === form ? 0 : -Infinity));
    }
    return Arena.lend((arena) => {
      const likelihoods = arena.take(4 * count);
      call("pack_hear", [handle(source[0]), source[1], arena.text(form), likelihoods, count], form);
      return abi.floatsAt(likelihoods, count);
    });
  }
}
