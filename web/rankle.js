export { RankleError, init, memoryBytes } from "./abi.js";
export { Coach } from "./coach.js";
export { Learner } from "./learner.js";
export { Pack, Tableau } from "./pack.js";

/**
 * @typedef {import("./learner.js").Carried} Carried
 * @typedef {import("./learner.js").Info} Info
 * @typedef {import("./learner.js").Outcome} Outcome
 */
