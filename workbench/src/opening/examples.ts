/** The worked examples, from the lectures and the guides. The page opens on the first. */

import finnish from "../../../examples/data/finnish.tsv?raw";
import simulatedWords from "../../../examples/data/simulated-words.txt?raw";
import vcvc from "../../../examples/data/vcvc.tsv?raw";
import clusters from "../../examples/clusters.toml?raw";
import codas from "../../examples/codas.tsv?raw";
import devoicing from "../../examples/devoicing.tsv?raw";
import gang from "../../examples/gang.tsv?raw";
import harmony from "../../examples/harmony.toml?raw";
import pintupi from "../../examples/pintupi.toml?raw";
import tagalog from "../../examples/tagalog.toml?raw";
import yawelmani from "../../examples/yawelmani.toml?raw";
import { withStrata } from "../problem/grammar";
import { EMPTY, type Grammar, type Problem } from "../problem/problem";
import type { View } from "../problem/store";
import { fromNative } from "../problem/table";

export const WORD_LIST = simulatedWords;

const typed = (text: string): Partial<Problem> => ({ table: fromNative(text.trimEnd().split(/\r?\n/)) });
const generated = (rules: string, ...words: string[]): Partial<Problem> => ({
  usesRules: true,
  rules,
  words: `${words.join("\n")}\n`,
});
const ranking = (text: string): Grammar =>
  withStrata(
    EMPTY.grammar,
    text.split(" >> ").map((stratum) => stratum.split(", ")),
  );

const PROBLEMS: (Partial<Problem> & { view?: View })[] = [
  {
    name: "Final devoicing",
    about:
      "German has [ʁaːt] for /ʁaːd/, ‘wheel’. Change a mark, drag a constraint, or click a loser to see why it loses. To start on your own problem, paste its cells anywhere on this page.",
    ...typed(devoicing),
  },
  {
    name: "Basic syllable theory",
    about:
      "Tesar and Smolensky’s example of constraint demotion. <V> is left unparsed, and a small c or v is inserted. Watch it being learnt under Learner.",
    ...typed(vcvc),
  },
  {
    name: "Variation in codas",
    about:
      "These made-up counts have both [bant] and [ban], which no one ranking gives. Choose Stochastic OT or MaxEnt, and fit it.",
    ...typed(codas),
  },
  {
    name: "A gang effect",
    about:
      "Japanese loans keep two voiced obstruents, or a voiced geminate, but may devoice when they have both (Nishimura 2003; Pater 2009). Weights can say that, and no ranking can.",
    ...typed(gang),
    grammar: {
      ...EMPTY.grammar,
      theory: "hg",
      weights: [
        ["Ident(voice)", 3],
        ["OCP(voice)", 2],
        ["*VoicedGeminate", 2],
      ],
    },
  },
  {
    name: "Finnish genitive plurals",
    about:
      "Anttila’s (1997) corpus counts, with the candidates and constraints of Boersma and Hayes (2001). Choose Stochastic OT or MaxEnt and fit it, or look at the T-order.",
    ...typed(finnish),
  },
  {
    name: "Finnish vowel harmony",
    about:
      "A suffix takes the backness of its root, and harmony passes through i and e. The candidates come from the rules.",
    ...generated(harmony, "word,heard", "pøytæ-llɑ,pøytællæ", "tuoli-llæ,tuolillɑ"),
    view: "rules",
  },
  {
    name: "Yawelmani epenthesis",
    about:
      "A syllable is CV(C), so a vowel breaks up three consonants (Kisseberth 1970). The candidates come from the rules.",
    ...generated(yawelmani, "word,heard", "ʔilk-hin,ʔilikhin", "ʔilk-al,ʔilkal"),
    view: "rules",
  },
  {
    name: "Pintupi stress",
    about:
      "The first syllable is stressed, and every other one after it, but never the last (Hansen and Hansen 1969). Only the stresses are heard, so the feet are hidden structure.",
    ...generated(pintupi, "heard", "ˈpaɲa", "ˈtʲutaja", "ˈmaɭaˌwana", "ˈpuɭiŋˌkalatʲu"),
    grammar: ranking("Onset >> *Complex >> FtBin-σ >> Trochee >> MainLeft >> Parse-σ >> NoCoda >> AllFeetLeft"),
  },
  {
    name: "Tagalog infixation",
    about: "The affix um stands as far left as it can without making a coda (Prince and Smolensky 1993).",
    ...generated(tagalog, "word,heard", "um-aral,umaral", "um-sulat,sumulat", "um-ɡradwet,ɡrumadwet"),
  },
  {
    name: "Clusters in Harmonic Serialism",
    about:
      "A consonant deletes only after it has lost its place, so it is always the first of two that goes (McCarthy 2008). Each tableau is one step of the derivation.",
    ...generated(clusters, "word,heard", "patka,paka"),
  },
  {
    name: "Phonotactics of a word list",
    about: "These words are simulated. Their vowels agree in backness, and their sibilants in place.",
    wordList: simulatedWords,
    view: "phonotactics",
  },
];

export const EXAMPLES: { problem: Problem; view?: View }[] = PROBLEMS.map(({ view, ...own }) => ({
  problem: { ...EMPTY, ...own },
  view,
}));
