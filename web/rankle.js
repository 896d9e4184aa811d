export { RankleError, init } from "./abi.js";
export { Coach } from "./coach.js";
export { Learner } from "./learner.js";
export { Pack, Tableau } from "./pack.js";
