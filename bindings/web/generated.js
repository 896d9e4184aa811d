// Written from rankle.h by: cargo run -p rankle-ffi --example header

/** The values of `rankle_error` in `rankle.h`, which describes each. */
export const CODES = /** @type {const} */ ([
  "badPointer", "shortBuffer", "shortScratch", "full", "badIndex",
  "badShape", "notFinite", "badSetting", "unknownSetting", "unknownName",
  "unsupported", "noMatch", "inconsistent", "tooLarge", "badMagic",
  "newerVersion", "corrupt", "otherLearner", "otherConstraints", "absent",
  "unknownSegment", "callback", "reusedName", "wordPieces", "unknownWord",
  "notLogarithms", "noBlank", "noSpelling", "longSentence", "longRecording",
]);

/** How a learner fared on an example. A contradiction is a mistake that no ranking can mend. */
export const OUTCOMES = /** @type {const} */ ([
  "right", "mistake", "contradiction",
]);

export const AMPLE_SCRATCH = 262144;
export const MESSAGE_BYTES = 512;
export const MOST_FRAMES = 16000;

/** The size of each struct in WebAssembly, and the offset and type of each field. */
export const STRUCTS = /** @type {const} */ ({
  attempt: { bytes: 52, fields: {
    size: [0, "Uint32"], judgeOnly: [4, "Uint32"], sentence: [8, "Uint32"], scores: [12, "Uint32"], tokens: [16, "Uint32"],
    recognised: [20, "Uint32"], heard: [24, "Uint32"], wrong: [28, "Uint32"], frames: [32, "Uint32"], width: [36, "Uint32"],
    tokenCount: [40, "Uint32"], wrongCount: [44, "Uint32"], summary: [48, "Uint32"],
  } },
  carried: { bytes: 28, fields: {
    kept: [0, "Uint32"], renamed: [4, "Uint32"], moved: [8, "Uint32"], restarted: [12, "Uint32"], added: [16, "Uint32"],
    removed: [20, "Uint32"], reset: [24, "Uint16"], converted: [26, "Uint16"],
  } },
  example: { bytes: 64, fields: {
    size: [0, "Uint32"], constraints: [4, "Uint32"], candidates: [8, "Uint32"], heard: [12, "Uint32"], counts: [16, "Uint32"],
    reals: [20, "Uint32"], structure: [24, "Uint32"], likelihoods: [28, "Uint32"], output: [32, "Uint32"], costs: [36, "Uint32"],
    outputLength: [40, "Uint32"], cost: [44, "Uint32"], costCount: [48, "Uint32"], number: [52, "Uint32"], weight: [56, "Float32"],
    reserved: [60, "Uint32"],
  } },
  grammar: { bytes: 20, fields: {
    size: [0, "Uint32"], theory: [4, "Uint32"], constraints: [8, "Uint32"], noise: [12, "Float32"], values: [16, "Uint32"],
  } },
  info: { bytes: 48, fields: {
    size: [0, "Uint32"], constraints: [4, "Uint32"], data: [8, "BigUint64"], mistakes: [16, "BigUint64"], name: [24, "Uint8"],
  } },
  names: { bytes: 12, fields: {
    pack: [0, "Uint32"], list: [4, "Uint32"], count: [8, "Uint32"],
  } },
  pack: { bytes: 96, fields: {
    opaque: [0, "Uint32"],
  } },
  recipe: { bytes: 32, fields: {
    size: [0, "Uint32"], constraints: [4, "Uint32"], seed: [8, "BigUint64"], name: [16, "Uint32"], start: [20, "Uint32"],
    settings: [24, "Uint32"], settingCount: [28, "Uint32"],
  } },
  rules: { bytes: 256, fields: {
    opaque: [0, "Uint32"],
  } },
  sentence: { bytes: 20, fields: {
    size: [0, "Uint32"], length: [4, "Uint32"], starts: [8, "Uint32"], names: [12, "Uint32"], values: [16, "Uint32"],
  } },
  setting: { bytes: 16, fields: {
    name: [0, "Uint32"], word: [4, "Uint32"], number: [8, "Float64"],
  } },
  sound: { bytes: 40, fields: {
    sound: [0, "Uint32"], instead: [4, "Uint32"], expected: [8, "Float32"], low: [12, "Float32"], high: [16, "Float32"],
    population: [20, "Float32"], insteadChance: [24, "Float32"], position: [28, "Uint32"], attempted: [32, "Uint32"], weak: [36, "Uint32"],
  } },
  summary: { bytes: 32, fields: {
    score: [0, "Float32"], accuracy: [4, "Float32"], fluency: [8, "Float32"], completeness: [12, "Float32"], words: [16, "Uint32"],
    extra: [20, "Uint32"], wordCount: [24, "Uint32"], extraCount: [28, "Uint32"],
  } },
  tagger: { bytes: 64, fields: {
    opaque: [0, "Uint32"],
  } },
  verdict: { bytes: 64, fields: {
    phone: [0, "Uint32"], instead: [4, "Uint32"], before: [8, "Uint32"], after: [12, "Uint32"], expected: [16, "Float32"],
    wrong: [20, "Float32"], flagged: [24, "Uint32"], leftOut: [28, "Uint32"], firstFrame: [32, "Uint32"], endFrame: [36, "Uint32"],
    word: [40, "Uint32"], wordStart: [44, "Uint32"], wordEnd: [48, "Uint32"], lettersStart: [52, "Uint32"], lettersEnd: [56, "Uint32"],
    clear: [60, "Uint32"],
  } },
  wordScore: { bytes: 16, fields: {
    start: [0, "Uint32"], end: [4, "Uint32"], judged: [8, "Uint32"], score: [12, "Float32"],
  } },
});
