export { RankleError, init, memoryBytes } from "./abi.js";
export { Coach } from "./coach.js";
export { Learner } from "./learner.js";
export { Pack, Tableau } from "./pack.js";
export { Reranker } from "./reranker.js";
export { Sentence } from "./sentence.js";
export { AdaptedTagger, Tagger } from "./tagger.js";

/**
 * @typedef {import("./learner.js").Carried} Carried
 * @typedef {import("./reranker.js").Hypothesis} Hypothesis
 * @typedef {import("./learner.js").Info} Info
 * @typedef {import("./learner.js").Outcome} Outcome
 * @typedef {import("./coach.js").Speech} Speech
 * @typedef {import("./coach.js").Verdict} Verdict
 */
