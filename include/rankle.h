/* rankle: Optimality Theory, and online learning of ranked and weighted constraints, without a heap.
 *
 * - You own all memory, and nothing needs freeing. `memory` and `scratch` may have any alignment.
 *   An object lives in the memory that you gave it: do not move or copy that memory.
 * - A call that can fail returns a status, and a call that fails changes nothing.
 * - A pointer that is not null must lead to as much as its type or its length says, and the
 *   buffers of one call must not overlap. An empty array may be null.
 * - A struct that begins with `size` must have it set to the struct's `sizeof`. It may grow in a
 *   later version, which gives defaults to the fields that your program lacks.
 * - Threads may share a pack and query one learner at once, each with its own scratch. Learning,
 *   and saving to slots, need the learner to itself.
 * - Indices count from 0, and text is UTF-8.
 *
 * Written by cbindgen: cargo run -p rankle-ffi --example header
 */

#ifndef RANKLE_H
#define RANKLE_H

#include <stddef.h>
#include <stdint.h>

// The version of this header: 10,000 times the major number, 100 times the minor, and the patch.
#define RANKLE_VERSION 200

// `rankle_coach_assess` is faster with more than the least scratch. This many bytes suit most attempts.
#define RANKLE_AMPLE_SCRATCH 262144

// The limit on an attempt's length, in frames or in heard phones.
#define RANKLE_MOST_FRAMES 16000

// In `rankle_example.cost`: one for each wrong label, or for any wrong candidate.
#define RANKLE_COST_HAMMING 0

// In `rankle_example.cost`: one for any wrong output.
#define RANKLE_COST_ZERO_ONE 1

// In `rankle_example.cost`: `costs` has a row for each gold label, a column for each predicted one.
#define RANKLE_COST_MATRIX 2

// In `rankle_example.cost`: `costs` has a cost for each candidate, or other part.
#define RANKLE_COST_PARTS 3

// The value of a real setting that the learner is to choose for itself.
#define RANKLE_AUTO -3.4028234663852886e38

// The bytes that a message about settings needs.
#define RANKLE_MESSAGE_BYTES 512

// The most stages in a schedule.
#define RANKLE_MOST_STAGES 10

// The size of a slot's header, in bytes. The snapshot follows it.
#define RANKLE_SLOT_OVERHEAD 12

// A sentinel index that means "none".
#define RANKLE_NONE 4294967295

// The bytes that `rankle_custom_structure` needs.
#define RANKLE_CUSTOM_SIZE 144

// The bytes that a dense or a sparse list needs, however long it is.
#define RANKLE_LIST_SIZE 72

// Which offenders a mistake demotes, and how far. An offender prefers the learner's own output.
enum rankle_demote
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // `cd`: demote the top offender to just below the top constraint that prefers what was heard.
  RANKLE_DEMOTE_TOP = 0,
  // `edcd`: demote offenders until all are below the top constraint that prefers what was heard.
  RANKLE_DEMOTE_ALL = 1,
  // `minimal-gla`: demote the top offender by one stratum.
  RANKLE_DEMOTE_ONE_STEP = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum rankle_demote rankle_demote;
#else
typedef uint32_t rankle_demote;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a grammar's values choose a winner. These are Praat's seven decision strategies.
enum rankle_theory
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Optimality Theory: the highest constraint that tells two candidates apart decides.
  RANKLE_THEORY_OT = 0,
  // Harmonic Grammar: the lowest sum of weight times marks wins.
  RANKLE_THEORY_HG = 1,
  // Harmonic Grammar in which a negative value weighs 0.
  RANKLE_THEORY_LINEAR_OT = 2,
  // Harmonic Grammar in which the weight is the exponential of the value.
  RANKLE_THEORY_EXPONENTIAL_HG = 3,
  // MaxEnt: a candidate's probability is proportional to the exponential of its harmony.
  RANKLE_THEORY_MAXENT = 4,
  // Harmonic Grammar in which a value below 1 weighs 1.
  RANKLE_THEORY_POSITIVE_HG = 5,
  // MaxEnt in which the weight is the exponential of the value.
  RANKLE_THEORY_EXPONENTIAL_MAXENT = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum rankle_theory rankle_theory;
#else
typedef uint32_t rankle_theory;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// An update rule. These are Praat's twelve.
//
// *Up* constraints prefer what was heard, and *down* constraints the learner's own output. Under
// weights, a step is scaled by the difference in marks.
enum rankle_rule
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // All up constraints rise and all down constraints fall: Boersma's GLA.
  RANKLE_RULE_SYMMETRIC_ALL = 0,
  // As `symmetric-all`, but nothing moves if no constraint prefers what was heard.
  RANKLE_RULE_SYMMETRIC_ALL_SKIPPABLE = 1,
  // One constraint, drawn at random, rises or falls.
  RANKLE_RULE_SYMMETRIC_ONE = 2,
  // The highest down constraint falls.
  RANKLE_RULE_DEMOTION_ONLY = 3,
  // Each up constraint rises by step / (number of ups); each down one falls by step / (number of downs).
  RANKLE_RULE_WEIGHTED_UNCANCELLED = 4,
  // As `weighted-uncancelled`, but over all marks of the two forms, even those that cancel.
  RANKLE_RULE_WEIGHTED_ALL = 5,
  // Down constraints fall to one step below the highest up constraint.
  RANKLE_RULE_EDCD = 6,
  // As `edcd`, but constraints already below the highest up constraint fall too, to make room.
  RANKLE_RULE_EDCD_WITH_VACATION = 7,
  // Each up constraint rises by step / (number of ups), and the highest down constraint falls one step.
  RANKLE_RULE_ALL_UP_HIGHEST_DOWN = 8,
  // As `weighted-all-up-highest-down`, but the rise is step / (number of ups + 1), after Magri (2012).
  RANKLE_RULE_ALL_UP_HIGHEST_DOWN2012 = 9,
  // The n down constraints above all ups fall one step. Each up rises by step × n / (number of ups).
  RANKLE_RULE_ALL_UP_HIGH_DOWN = 10,
  // As `weighted-all-up-high-down`, but the rise is divided by (number of ups + 1), after Magri (2012).
  RANKLE_RULE_ALL_UP_HIGH_DOWN2012 = 11,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum rankle_rule rankle_rule;
#else
typedef uint32_t rankle_rule;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a learner with noise interprets an overt form (Jarosz 2013).
enum rankle_parse
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Robust interpretive parsing: one draw of noise picks both the parse and the learner's own output.
  RANKLE_PARSE_RIP = 0,
  // Resampled RIP: the parse and the learner's own output are picked under separate draws of noise.
  RANKLE_PARSE_RRIP = 1,
  // Expected interpretive parsing: a draw from the grammar's outputs, given what was heard.
  RANKLE_PARSE_EIP = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum rankle_parse rankle_parse;
#else
typedef uint32_t rankle_parse;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Whether learning may take a weight below zero.
enum rankle_sign
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Weights stay at or above 0, so a violation is never a reward. This suits constraints.
  RANKLE_SIGN_NON_NEGATIVE = 0,
  // Weights may be negative. This suits features such as a recogniser's scores.
  RANKLE_SIGN_ANY = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum rankle_sign rankle_sign;
#else
typedef uint32_t rankle_sign;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which weights a learner predicts with.
enum rankle_averaging
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The weights after the latest update.
  RANKLE_AVERAGING_LATEST = 0,
  // The mean of the weights over all examples so far. It is steadier, and takes one more word per weight.
  RANKLE_AVERAGING_MEAN = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum rankle_averaging rankle_averaging;
#else
typedef uint32_t rankle_averaging;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The penalty on the hinge loss that remains after an update. The update minimises `c/2 ×
// |change|²` plus this penalty.
enum rankle_slack
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // No loss may remain: `pa`.
  RANKLE_SLACK_FORBIDDEN = 0,
  // The penalty is the remaining loss, which caps a step at `1/c`: `pa1`.
  RANKLE_SLACK_LINEAR = 1,
  // The penalty is the square of the remaining loss: `pa2`.
  RANKLE_SLACK_SQUARED = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum rankle_slack rankle_slack;
#else
typedef uint32_t rankle_slack;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which outputs the gold must beat.
enum rankle_rivals
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The outputs with the highest score + cost (loss-augmented decoding), so a narrow win also teaches.
  RANKLE_RIVALS_VIOLATING = 0,
  // The outputs with the highest score. A correctly predicted example then needs only one decoding.
  RANKLE_RIVALS_BEST = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum rankle_rivals rankle_rivals;
#else
typedef uint32_t rankle_rivals;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The loss on one example. Below, `lead` is score(output) − score(gold).
enum rankle_loss
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The largest `cost + lead`: the structural SVM with margin rescaling.
  RANKLE_LOSS_MARGIN = 0,
  // The largest `cost × (1 + lead)`: the structural SVM with slack rescaling.
  RANKLE_LOSS_SLACK = 1,
  // Minus the logarithm of the gold's probability: MaxEnt, or a CRF.
  RANKLE_LOSS_LOG = 2,
  // The sum of `exp(lead)` over the wrong outputs: boosting's bound on the ranking loss.
  RANKLE_LOSS_EXP = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum rankle_loss rankle_loss;
#else
typedef uint32_t rankle_loss;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Whether the speech matches the prompted sentence. If not, nothing is learnt from it.
enum rankle_match
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The speech is the prompted sentence.
  RANKLE_MATCH_MATCHED = 0,
  // Nothing was said.
  RANKLE_MATCH_SILENCE = 1,
  // Something else was said.
  RANKLE_MATCH_OTHER_SPEECH = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum rankle_match rankle_match;
#else
typedef uint32_t rankle_match;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Where in a word an error occurs.
enum rankle_position
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // In no position much more than in the others.
  RANKLE_POSITION_ANYWHERE = 0,
  // At the start of a word.
  RANKLE_POSITION_INITIAL = 1,
  // Inside a word.
  RANKLE_POSITION_MEDIAL = 2,
  // At the end of a word.
  RANKLE_POSITION_FINAL = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum rankle_position rankle_position;
#else
typedef uint32_t rankle_position;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How the learner fared on an example, before it learnt from it.
enum rankle_outcome
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The learner predicted what was heard.
  RANKLE_OUTCOME_RIGHT = 0,
  // The learner predicted something other than what was heard.
  RANKLE_OUTCOME_MISTAKE = 1,
  // A mistake that cannot be corrected: no ranking fits this example, alone or together with the
  // examples that the learner has stored. It is counted, and changes nothing else.
  RANKLE_OUTCOME_CONTRADICTION = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum rankle_outcome rankle_outcome;
#else
typedef uint32_t rankle_outcome;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Why a call failed. In C these are the nonzero values of `rankle_status`.
enum rankle_error
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // A pointer is null, or leads to something that was never initialised.
  RANKLE_ERROR_BAD_POINTER = 1,
  // A buffer for an object or a result is too small.
  RANKLE_ERROR_SHORT_BUFFER = 2,
  // The scratch space is too small for this example.
  RANKLE_ERROR_SHORT_SCRATCH = 3,
  // A store of fixed capacity is full.
  RANKLE_ERROR_FULL = 4,
  // An index names no candidate, constraint, part or tableau.
  RANKLE_ERROR_BAD_INDEX = 5,
  // Sizes disagree, such as the constraints of a tableau and of a grammar.
  RANKLE_ERROR_BAD_SHAPE = 6,
  // A number is NaN or infinite, or a result would be.
  RANKLE_ERROR_NOT_FINITE = 7,
  // A setting is out of range, or is no value of its enum.
  RANKLE_ERROR_BAD_SETTING = 8,
  // The learner has no such setting, or would ignore it.
  RANKLE_ERROR_UNKNOWN_SETTING = 9,
  // Nothing has this name.
  RANKLE_ERROR_UNKNOWN_NAME = 10,
  // The learner or theory cannot work on this structure or evidence.
  RANKLE_ERROR_UNSUPPORTED = 11,
  // No candidate matches what was heard.
  RANKLE_ERROR_NO_MATCH = 12,
  // No ranking satisfies all the winner-loser pairs or fixed rankings.
  RANKLE_ERROR_INCONSISTENT = 13,
  // The problem is past a stated limit on size.
  RANKLE_ERROR_TOO_LARGE = 14,
  // The bytes are not a pack or snapshot, or not the one of the two that was expected.
  RANKLE_ERROR_BAD_MAGIC = 15,
  // The bytes are in a format newer than this library.
  RANKLE_ERROR_NEWER_VERSION = 16,
  // The bytes are cut short, fail their checksum, or break their format.
  RANKLE_ERROR_CORRUPT = 17,
  // The snapshot or pack holds another learner or theory, or has capacities that do not fit.
  RANKLE_ERROR_OTHER_LEARNER = 18,
  // The snapshot was saved with other constraints, and must be carried over by their names.
  RANKLE_ERROR_OTHER_CONSTRAINTS = 19,
  // The pack or flash does not hold what was asked for.
  RANKLE_ERROR_ABSENT = 20,
  // A word has a segment that the rules do not list.
  RANKLE_ERROR_UNKNOWN_SEGMENT = 21,
  // A callback of the caller's reported a failure.
  RANKLE_ERROR_CALLBACK = 22,
  // A rename gives a constraint the name that another has in the snapshot.
  RANKLE_ERROR_REUSED_NAME = 23,
  // A recogniser's tokens are words or parts of words, and not phones or letters.
  RANKLE_ERROR_WORD_PIECES = 24,
  // A sentence has written words, but the pack has no lexicon to pronounce them.
  RANKLE_ERROR_UNKNOWN_WORD = 25,
  // A recogniser's frames hold probabilities, and not their logarithms.
  RANKLE_ERROR_NOT_LOGARITHMS = 26,
  // None of a recogniser's tokens is its blank.
  RANKLE_ERROR_NO_BLANK = 27,
  // A recogniser writes letters, and a word of the sentence is given only in phones.
  RANKLE_ERROR_NO_SPELLING = 28,
  // A sentence has more than [`MOST_PHONES`](crate::coach::MOST_PHONES).
  RANKLE_ERROR_LONG_SENTENCE = 29,
  // An attempt has more than [`MOST_FRAMES`](crate::coach::MOST_FRAMES).
  RANKLE_ERROR_LONG_RECORDING = 30,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum rankle_error rankle_error;
#else
typedef uint32_t rankle_error;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a learner converges on a fixed training set.
typedef struct rankle_convergence rankle_convergence;

// The properties of one learner. Learning itself never reads them.
typedef struct rankle_facts rankle_facts;

// An online learner. It lives in memory that the caller gave, and must not be moved or copied.
typedef struct rankle_learner rankle_learner;

// A set of outputs. It lives in memory that the caller gave, and borrows what it was made from.
typedef struct rankle_structure rankle_structure;

// What a learner must be told about its training set.
typedef struct rankle_training_set rankle_training_set;

// `RANKLE_OK`, or a `rankle_error`.
typedef uint32_t rankle_status;

// The settings of `cd`, `edcd` and `minimal-gla`.
typedef struct rankle_demotion {
  // Selects the learner: `cd`, `edcd` or `minimal-gla`.
  rankle_demote demote;
} rankle_demotion;

// How to make a learner. Fill it with the `_defaults` call, then change what you like.
typedef struct rankle_config_demotion {
  // The size of this struct.
  uint32_t size;
  // How many constraints, or weights, there are.
  uint32_t constraints;
  // The seed of the learner's generator.
  uint64_t seed;
  // A starting value for each constraint. If null, all start at 100 in a ranking, or at 0 as weights.
  const float *start;
  // The method's settings.
  struct rankle_demotion settings;
} rankle_config_demotion;

// How to make `cd`, `edcd` or `minimal-gla`. The defaults choose `edcd`.
typedef struct rankle_config_demotion rankle_demotion_config;

// An open pack. It borrows the pack's bytes, may be copied, and may be shared among threads.
typedef struct rankle_pack {
  // Private.
  size_t opaque[24];
} rankle_pack;

// The settings of `mrcd`.
//
// Unequal starting values act as a bias: the ranking stays as near their order as the stored pairs allow.
typedef struct rankle_mrcd {
  // The maximum number of stored winner-loser pairs. With N constraints, 0 means min(N(N+1)/2, 65,536).
  // Equal starting values never need more than N(N-1)/2.
  uint32_t capacity;
} rankle_mrcd;

// How to make a learner. Fill it with the `_defaults` call, then change what you like.
typedef struct rankle_config_mrcd {
  // The size of this struct.
  uint32_t size;
  // How many constraints, or weights, there are.
  uint32_t constraints;
  // The seed of the learner's generator.
  uint64_t seed;
  // A starting value for each constraint. If null, all start at 100 in a ranking, or at 0 as weights.
  const float *start;
  // The method's settings.
  struct rankle_mrcd settings;
} rankle_config_mrcd;

// How to make `mrcd`.
typedef struct rankle_config_mrcd rankle_mrcd_config;

// A run of examples with one plasticity and one noise.
typedef struct rankle_stage {
  // How many examples this stage lasts. The last stage goes on for ever.
  uint32_t data;
  // The size of a step.
  float plasticity;
  // The standard deviation of the evaluation noise.
  float noise;
} rankle_stage;

// A learning schedule: a sequence of stages, each with its own plasticity and noise.
typedef struct rankle_schedule {
  // How many of the stages are used: at least one.
  uint32_t count;
  // The stages.
  struct rankle_stage stages[RANKLE_MOST_STAGES];
} rankle_schedule;

// The settings of `gla`.
typedef struct rankle_gla {
  // The decision strategy, such as OT. MaxEnt is stochastic already, so use it with a noise of 0.
  rankle_theory theory;
  // The update rule: which constraints move after a mistake, and how far.
  rankle_rule rule;
  // How the learner picks a parse when it hears only an overt form.
  rankle_parse parse;
  // Whether weights may fall below zero under Harmonic Grammar and MaxEnt.
  rankle_sign sign;
  // The standard deviation of each step, as a fraction of the plasticity.
  float spreading;
  // Weight decay: a step also moves a value toward 0, by `leak` × the step's size × the value.
  float leak;
  // How many noisy evaluations are drawn to estimate probabilities: from 1 to 1,048,576.
  uint32_t samples;
  // The maximum number of fixed rankings (pairs of constraints whose order learning must keep).
  uint32_t fixed_rankings;
  // The plasticity (step size) and the evaluation noise at each stage of learning.
  struct rankle_schedule schedule;
} rankle_gla;

// How to make a learner. Fill it with the `_defaults` call, then change what you like.
typedef struct rankle_config_gla {
  // The size of this struct.
  uint32_t size;
  // How many constraints, or weights, there are.
  uint32_t constraints;
  // The seed of the learner's generator.
  uint64_t seed;
  // A starting value for each constraint. If null, all start at 100 in a ranking, or at 0 as weights.
  const float *start;
  // The method's settings.
  struct rankle_gla settings;
} rankle_config_gla;

// How to make `gla`.
typedef struct rankle_config_gla rankle_gla_config;

// The settings of `halving` and `weighted-majority`, which work on tableaux.
//
// A ranking's weight is β^errors. On each example it makes one error for each constraint that prefers a
// rival to what was heard, if the two candidates tie on all higher constraints.
typedef struct rankle_majority {
  // β: each error multiplies a ranking's weight by this factor, which is below 1. At 0 the learner is
  // Halving, which learns only from its mistakes.
  float beta;
} rankle_majority;

// How to make a learner. Fill it with the `_defaults` call, then change what you like.
typedef struct rankle_config_majority {
  // The size of this struct.
  uint32_t size;
  // How many constraints, or weights, there are.
  uint32_t constraints;
  // The seed of the learner's generator.
  uint64_t seed;
  // A starting value for each constraint. If null, all start at 100 in a ranking, or at 0 as weights.
  const float *start;
  // The method's settings.
  struct rankle_majority settings;
} rankle_config_majority;

// How to make `weighted-majority`, which the defaults choose, or `halving`, which is a `beta` of 0.
// Past 24 constraints neither can be made: use `sampled-majority`.
typedef struct rankle_config_majority rankle_majority_config;

// The settings of `sampled-majority`.
//
// The learner samples a few rankings with probability ∝ β^errors, and predicts by their vote. Errors are
// counted on a bounded store of winner-loser pairs.
typedef struct rankle_sampled_majority {
  // β: each error multiplies a ranking's probability by this factor. It is above 0 and below 1.
  float beta;
  // The fraction of its weight that each stored pair loses at each example, from 0 to below 1.
  // The learner then follows about the last `1 / decay` examples.
  float decay;
  // How many rankings vote: a multiple of 16, up to 1,024.
  uint32_t rankings;
  // The Gibbs moves in each ranking after an example, from 1 to 1,024. A move re-places one constraint.
  uint32_t moves;
  // The maximum number of stored winner-loser pairs. With N constraints, 0 means max(18 N, 900).
  uint32_t capacity;
} rankle_sampled_majority;

// How to make a learner. Fill it with the `_defaults` call, then change what you like.
typedef struct rankle_config_sampled_majority {
  // The size of this struct.
  uint32_t size;
  // How many constraints, or weights, there are.
  uint32_t constraints;
  // The seed of the learner's generator.
  uint64_t seed;
  // A starting value for each constraint. If null, all start at 100 in a ranking, or at 0 as weights.
  const float *start;
  // The method's settings.
  struct rankle_sampled_majority settings;
} rankle_config_sampled_majority;

// How to make `sampled-majority`.
typedef struct rankle_config_sampled_majority rankle_sampled_majority_config;

// The settings of `inconsistency`.
//
// It keeps a list of branches, each an `mrcd` learner. A branch that errs on a form is replaced by
// one copy for each parse that is consistent with its pairs. The oldest branch predicts, except
// that branches which were right only through a tie come last. The learner finds a ranking
// whenever one exists, and tolerates no noise.
typedef struct rankle_inconsistency {
  // The maximum number of branches, at least 2. A form that needs more is skipped, since forms with fewer
  // parses may free some.
  uint32_t capacity;
  // The maximum number of winner-loser pairs in a branch. With N constraints, 0 means min(N(N+1)/2, 16 N).
  uint32_t pairs;
} rankle_inconsistency;

// How to make a learner. Fill it with the `_defaults` call, then change what you like.
typedef struct rankle_config_inconsistency {
  // The size of this struct.
  uint32_t size;
  // How many constraints, or weights, there are.
  uint32_t constraints;
  // The seed of the learner's generator.
  uint64_t seed;
  // A starting value for each constraint. If null, all start at 100 in a ranking, or at 0 as weights.
  const float *start;
  // The method's settings.
  struct rankle_inconsistency settings;
} rankle_config_inconsistency;

// How to make `inconsistency`.
typedef struct rankle_config_inconsistency rankle_inconsistency_config;

// The settings of `pool`.
//
// Its members are `sga` learners with different starts. The best is the one that has lately made
// the fewest mistakes, and now and then the worst starts again.
typedef struct rankle_pool {
  // A member's learning rate. If it is a number, the best member predicts. With `AUTO` the
  // members only explore, and a further `sga` with adaptive rates predicts. That predictor takes
  // the best member's weights when they prove to have a higher likelihood.
  float rate;
  // Whether weights may fall below zero.
  rankle_sign sign;
  // How many members there are, from 1 to 1,024.
  uint32_t members;
  // The worst member is restarted once every `patience` examples. 0 means never.
  uint32_t patience;
  // The probability, from 0 to below 1, that what was heard is random noise. A form that is far
  // likelier as noise than under the grammar teaches little. `AUTO` is 0.05 for the members, and
  // 0 for the predictor.
  float mishearing;
  // Each member's weights begin at start + uniform(0, `spread`). The first member's begin at the start.
  float spread;
} rankle_pool;

// How to make a learner. Fill it with the `_defaults` call, then change what you like.
typedef struct rankle_config_pool {
  // The size of this struct.
  uint32_t size;
  // How many constraints, or weights, there are.
  uint32_t constraints;
  // The seed of the learner's generator.
  uint64_t seed;
  // A starting value for each constraint. If null, all start at 100 in a ranking, or at 0 as weights.
  const float *start;
  // The method's settings.
  struct rankle_pool settings;
} rankle_config_pool;

// How to make `pool`.
typedef struct rankle_config_pool rankle_pool_config;

// The settings of `perceptron`.
typedef struct rankle_perceptron {
  // The size of a step. From a start of zero it only scales the weights, and changes no
  // prediction.
  float rate;
  // Whether weights may fall below zero.
  rankle_sign sign;
  // Whether predictions use the latest weights or their average. Updates always use the latest.
  rankle_averaging averaging;
} rankle_perceptron;

// How to make a learner. Fill it with the `_defaults` call, then change what you like.
typedef struct rankle_config_perceptron {
  // The size of this struct.
  uint32_t size;
  // How many constraints, or weights, there are.
  uint32_t constraints;
  // The seed of the learner's generator.
  uint64_t seed;
  // A starting value for each constraint. If null, all start at 100 in a ranking, or at 0 as weights.
  const float *start;
  // The method's settings.
  struct rankle_perceptron settings;
} rankle_config_perceptron;

// How to make `perceptron`.
typedef struct rankle_config_perceptron rankle_perceptron_config;

// The settings of `sga`.
typedef struct rankle_sga {
  // The learning rate. With `AUTO` each weight has an adaptive rate and predictions use averaged
  // weights, so that the learner converges and still tracks data that change.
  float rate;
  // Whether weights may fall below zero.
  rankle_sign sign;
} rankle_sga;

// How to make a learner. Fill it with the `_defaults` call, then change what you like.
typedef struct rankle_config_sga {
  // The size of this struct.
  uint32_t size;
  // How many constraints, or weights, there are.
  uint32_t constraints;
  // The seed of the learner's generator.
  uint64_t seed;
  // A starting value for each constraint. If null, all start at 100 in a ranking, or at 0 as weights.
  const float *start;
  // The method's settings.
  struct rankle_sga settings;
} rankle_config_sga;

// How to make `sga`. It takes seven words for each weight, or two with a fixed `settings.rate`.
typedef struct rankle_config_sga rankle_sga_config;

// The settings of `pa`, `pa1` and `pa2`.
typedef struct rankle_passive_aggressive {
  // Selects the learner: `pa`, `pa1` or `pa2`.
  rankle_slack slack;
  // The regularisation strength: a larger `c` gives smaller steps. PA's usual aggressiveness C is `1/c`.
  float c;
  // Which output the gold must beat.
  rankle_rivals rivals;
  // Whether weights may fall below zero.
  rankle_sign sign;
  // Whether predictions use the latest weights or their average.
  rankle_averaging averaging;
} rankle_passive_aggressive;

// How to make a learner. Fill it with the `_defaults` call, then change what you like.
typedef struct rankle_config_passive_aggressive {
  // The size of this struct.
  uint32_t size;
  // How many constraints, or weights, there are.
  uint32_t constraints;
  // The seed of the learner's generator.
  uint64_t seed;
  // A starting value for each constraint. If null, all start at 100 in a ranking, or at 0 as weights.
  const float *start;
  // The method's settings.
  struct rankle_passive_aggressive settings;
} rankle_config_passive_aggressive;

// How to make `pa`, `pa1` or `pa2`: `settings.slack` says which. The defaults choose `pa`.
typedef struct rankle_config_passive_aggressive rankle_pa_config;

// The settings of `mira`.
typedef struct rankle_mira {
  // How many of the best outputs an update takes as rivals, from 1 to 1,000.
  uint32_t k;
  // The regularisation strength: an update minimises `c/2` × (its squared norm) + the largest hinge loss
  // that remains.
  float c;
  // Which outputs the gold must beat.
  rankle_rivals rivals;
  // Whether weights may fall below zero.
  rankle_sign sign;
  // Whether predictions use the latest weights or their average.
  rankle_averaging averaging;
} rankle_mira;

// How to make a learner. Fill it with the `_defaults` call, then change what you like.
typedef struct rankle_config_mira {
  // The size of this struct.
  uint32_t size;
  // How many constraints, or weights, there are.
  uint32_t constraints;
  // The seed of the learner's generator.
  uint64_t seed;
  // A starting value for each constraint. If null, all start at 100 in a ranking, or at 0 as weights.
  const float *start;
  // The method's settings.
  struct rankle_mira settings;
} rankle_config_mira;

// How to make `mira`.
typedef struct rankle_config_mira rankle_mira_config;

// The settings of `subgradient`.
typedef struct rankle_subgradient {
  // The loss: margin, slack or log.
  rankle_loss loss;
  // The weight of the regulariser.
  float c;
  // How many examples the objective sums over: the size of the training set.
  float examples;
  // The size of the first step.
  float rate;
  // Whether weights may fall below zero.
  rankle_sign sign;
  // Whether predictions use the latest weights or their average.
  rankle_averaging averaging;
} rankle_subgradient;

// How to make a learner. Fill it with the `_defaults` call, then change what you like.
typedef struct rankle_config_subgradient {
  // The size of this struct.
  uint32_t size;
  // How many constraints, or weights, there are.
  uint32_t constraints;
  // The seed of the learner's generator.
  uint64_t seed;
  // A starting value for each constraint. If null, all start at 100 in a ranking, or at 0 as weights.
  const float *start;
  // The method's settings.
  struct rankle_subgradient settings;
} rankle_config_subgradient;

// How to make `subgradient`.
typedef struct rankle_config_subgradient rankle_subgradient_config;

// The settings of `eg`.
typedef struct rankle_eg {
  // The loss: margin or log.
  rankle_loss loss;
  // The weight of the regulariser.
  float c;
  // The size of the training set. Each observation's `number` must be less than this.
  uint32_t examples;
  // How many parts the examples have in all: for lists, how many candidates.
  uint32_t capacity;
  // Whether weights may fall below zero.
  rankle_sign sign;
} rankle_eg;

// How to make a learner. Fill it with the `_defaults` call, then change what you like.
typedef struct rankle_config_eg {
  // The size of this struct.
  uint32_t size;
  // How many constraints, or weights, there are.
  uint32_t constraints;
  // The seed of the learner's generator.
  uint64_t seed;
  // A starting value for each constraint. If null, all start at 100 in a ranking, or at 0 as weights.
  const float *start;
  // The method's settings.
  struct rankle_eg settings;
} rankle_config_eg;

// How to make `eg`.
typedef struct rankle_config_eg rankle_eg_config;

// The settings of `bayes`.
typedef struct rankle_bayes {
  // The prior variance of each weight. The prior mean is the weight's starting value.
  float variance;
  // The fraction of its gained precision that a weight loses at each example that has its feature.
  float forgetting;
  // Whether weights may fall below zero.
  rankle_sign sign;
} rankle_bayes;

// How to make a learner. Fill it with the `_defaults` call, then change what you like.
typedef struct rankle_config_bayes {
  // The size of this struct.
  uint32_t size;
  // How many constraints, or weights, there are.
  uint32_t constraints;
  // The seed of the learner's generator.
  uint64_t seed;
  // A starting value for each constraint. If null, all start at 100 in a ranking, or at 0 as weights.
  const float *start;
  // The method's settings.
  struct rankle_bayes settings;
} rankle_config_bayes;

// How to make `bayes`.
typedef struct rankle_config_bayes rankle_bayes_config;

// A pack's rules, lexicon and recogniser calibration. This struct borrows the pack's bytes, may be copied,
// and may be shared among threads.
typedef struct rankle_rules {
  // Private.
  size_t opaque[64];
} rankle_rules;

// One word of a sentence.
typedef struct rankle_word_score {
  // Where it starts in the sentence, in bytes.
  uint32_t start;
  // The byte offset just past the word's end in the sentence.
  uint32_t end;
  // 1 if it was judged, and 0 if it is a numeral, a symbol or a word that the lexicon lacks.
  uint32_t judged;
  // From 0 to 100. It is 0 if it was surely left out, or is not judged.
  float score;
} rankle_word_score;

// How an attempt went as a whole. Each score is from 0 to 100, and near 0 if it was not the sentence. Stress
// is not judged. The arrays lie in the scratch of `rankle_coach_assess`, until that is used again.
typedef struct rankle_summary {
  // The overall score.
  float score;
  // How well the words that were said were pronounced.
  float accuracy;
  // How close the speaking rate was to a native's, or -1 without frames.
  float fluency;
  // The share of the judged words that were said.
  float completeness;
  // Each word of the sentence, judged or not.
  const struct rankle_word_score *words;
  // Pairs `[first frame, end frame)`, one for each stretch of speech that is not part of the sentence.
  const uint32_t *extra;
  // How many `words` there are.
  uint32_t word_count;
  // How many stretches `extra` has.
  uint32_t extra_count;
} rankle_summary;

// An attempt at a sentence. Leave unused fields zero.
//
// Give `tokens` with `scores`, or `recognised`, or what a teacher gave: `heard`, `wrong` or both.
typedef struct rankle_attempt {
  // `sizeof(rankle_attempt)`.
  uint32_t size;
  // If nonzero, the attempt is only judged, and the person's learner is not updated.
  uint32_t judge_only;
  // The target text: written words if the pack has a lexicon, `/phones/`, or `[word](/phones/)` for both.
  // Among phones, `|` separates words and `,` separates a word's accepted pronunciations. Without a
  // lexicon no slashes are needed.
  const char *sentence;
  // A CTC recogniser's output, frame after frame: the natural logarithm of each token's
  // posterior, or its logit.
  const float *scores;
  // The sound of each token, from `rankle_coach_tokens`.
  const uint16_t *tokens;
  // A recogniser's best phones.
  const char *recognised;
  // The phones that a teacher heard.
  const char *heard;
  // A teacher's mark for each phone: 1 if it was wrong, else 0. For a word with several pronunciations,
  // mark the phones of the first.
  const uint8_t *wrong;
  // How many frames `scores` has.
  uint32_t frames;
  // How many scores a frame has.
  uint32_t width;
  // How many `tokens` there are. It must equal `width`.
  uint32_t token_count;
  // How many marks `wrong` has.
  uint32_t wrong_count;
  // Where to write the scores, the words and any extra speech, or NULL.
  struct rankle_summary *summary;
} rankle_attempt;

// How one target phone went. The names lie in the pack.
typedef struct rankle_verdict {
  // The phone that should have been said.
  const char *phone;
  // The likeliest substitute for `phone`: `""` for a deletion, and `"?"` for a sound that has no name.
  const char *instead;
  // A sound that was inserted before the phone, or `""`. Only the first phone of a word has one.
  const char *before;
  // A sound that was inserted after the phone, or `""`.
  const char *after;
  // The chance of an error that was forecast for this person, before the attempt was heard.
  float expected;
  // The probability that a listener would judge the phone mispronounced.
  float wrong;
  // 1 if the person should be told that it was wrong, else 0.
  uint32_t flagged;
  // 1 if its whole word was left out, else 0.
  uint32_t left_out;
  // The phone's first frame or, if the attempt gave phones, the index of the one aligned with it.
  uint32_t first_frame;
  // One past the phone's last frame. It equals `first_frame` if the phone was dropped.
  uint32_t end_frame;
  // The index, from 0, of the phone's word in the sentence.
  uint32_t word;
  // The byte offset in the sentence where the phone's word starts.
  uint32_t word_start;
  // The byte offset in the sentence just past the phone's word.
  uint32_t word_end;
  // The byte offset in the sentence of the letters that spell the phone.
  uint32_t letters_start;
  // The byte offset just past the phone's letters. If the word is given in phones, both offsets are 0.
  uint32_t letters_end;
  // 1 if it is flagged on strong evidence, else 0. If `flagged` is 1 and this is 0, the error is
  // uncertain.
  uint32_t clear;
} rankle_verdict;

// How a person does with one sound, over typical words. The names lie in the pack.
typedef struct rankle_sound {
  // The sound.
  const char *sound;
  // The person's likeliest substitute: `""` for a deletion, and `"?"` for a sound without a name.
  const char *instead;
  // The probability that the person mispronounces the sound.
  float expected;
  // The low end of a 90% interval for `expected`. It is 0 unless their learner is `bayes`.
  float low;
  // The high end of a 90% interval for `expected`. It is 1 unless the person's learner is `bayes`.
  float high;
  // The chance that the population says it wrong.
  float population;
  // The probability that the person says `instead` in place of the sound.
  float instead_chance;
  // The position in a word where the person mostly gets this sound wrong.
  rankle_position position;
  // 1 if the person has attempted this sound, else 0.
  uint32_t attempted;
  // 1 if the person's own attempts show that they often get this sound wrong, else 0.
  uint32_t weak;
} rankle_sound;

// One step of a path.
typedef struct rankle_arc {
  // The state that it leaves.
  uint32_t from;
  // The state that it enters, which has a higher number.
  uint32_t to;
  // What it stands for, in the encoding of whoever built the lattice. No search reads it.
  uint32_t label;
} rankle_arc;

// The candidates of one input and, for learning, what was heard. Leave unused fields zero.
//
// Give the candidates as `counts`, as `reals` or as a `structure`. What was heard is
// `likelihoods` if they are set, else `output` if that is set, else `heard`.
typedef struct rankle_example {
  // `sizeof(rankle_example)`.
  uint32_t size;
  // The number of columns in `counts` or `reals`.
  uint32_t constraints;
  // The number of rows in `counts` or `reals`.
  uint32_t candidates;
  // The index of the candidate that was heard.
  uint32_t heard;
  // Marks of a byte each, candidate after candidate.
  const uint8_t *counts;
  // Marks of a `float` each, at any alignment.
  const void *reals;
  // A prepared tableau, a list, a chain, a lattice, or a structure of your own.
  const struct rankle_structure *structure;
  // For each candidate (or other part), ln P(what was heard | candidate), plus any constant.
  // `-INFINITY` rules it out.
  const float *likelihoods;
  // The parts of the output that was heard.
  const uint32_t *output;
  // The costs if `cost` is `RANKLE_COST_MATRIX` or `RANKLE_COST_PARTS`; else null.
  const float *costs;
  // How many parts `output` has.
  uint32_t output_length;
  // How bad each wrong output is, for learners with a margin: a `RANKLE_COST_` constant.
  uint32_t cost;
  // How many `costs` there are.
  uint32_t cost_count;
  // The example's place in the training set, from 0, for `eg`.
  uint32_t number;
  // How many times the example counts, for learners of weights. 0 stands for 1.
  float weight;
  // Leave it zero.
  uint32_t reserved;
} rankle_example;

// A value for each constraint, and how the values choose. Larger values are stronger.
typedef struct rankle_grammar {
  // `sizeof(rankle_grammar)`.
  uint32_t size;
  // A `rankle_theory`.
  uint32_t theory;
  // How many values there are.
  uint32_t constraints;
  // The standard deviation of the evaluation noise, or 0.
  float noise;
  // The ranking value or weight of each constraint.
  const float *values;
} rankle_grammar;

// A learner's name, size, and counts of examples and mistakes.
typedef struct rankle_info {
  // `sizeof(rankle_info)`.
  uint32_t size;
  // How many constraints, or weights, it has.
  uint32_t constraints;
  // How many examples it has observed.
  uint64_t data;
  // How many of the observed examples it predicted wrongly.
  uint64_t mistakes;
  // Its name, as on the command line.
  char name[24];
} rankle_info;

// One setting, under the name of its command-line option.
typedef struct rankle_setting {
  // The setting's name, such as `"plasticity"` or `"theory"`.
  const char *name;
  // Its value if that is a word, such as `"hg"`; else null.
  const char *word;
  // The setting's value if `word` is null. A switch is 0 or 1.
  double number;
} rankle_setting;

// How to make a learner whose kind is chosen at run time. Leave unused fields zero.
typedef struct rankle_recipe {
  // `sizeof(rankle_recipe)`.
  uint32_t size;
  // How many constraints, or weights, there are.
  uint32_t constraints;
  // The seed of the learner's generator.
  uint64_t seed;
  // The learner's name, as on the command line.
  const char *name;
  // A starting value for each constraint, or null.
  const float *start;
  // The settings that differ from the defaults, in any order.
  const struct rankle_setting *settings;
  // How many settings there are.
  size_t setting_count;
} rankle_recipe;

// A sequence of at least one token, with its attributes by name.
typedef struct rankle_sentence {
  // `sizeof(rankle_sentence)`.
  uint32_t size;
  // How many tokens there are.
  uint32_t length;
  // `length + 1` indices: where in `names` each token starts, and where the last one ends.
  const uint32_t *starts;
  // The names of the attributes, byte for byte as in the training file, without its escapes.
  const char *const *names;
  // The value of each of `names`, or null if all are 1.
  const float *values;
} rankle_sentence;

// Two regions of flash that can be erased independently. If the flash is not memory-mapped, give copies. It
// is enough to read them once, before the learner resumes.
typedef struct rankle_slots {
  // The address of each slot.
  const void *slot[2];
  // The size of each slot, in bytes.
  size_t slot_size;
} rankle_slots;

// The names of a learner's constraints: those of `pack` if it is set, else `list`. With neither,
// the constraints go by their index alone.
typedef struct rankle_names {
  // A pack, or null.
  const struct rankle_pack *pack;
  // A UTF-8 name for each constraint, or null.
  const char *const *list;
  // How many names `list` has.
  size_t count;
} rankle_names;

// What to do to the flash: erase a slot, and program it with the start of the buffer.
typedef struct rankle_slot_write {
  // Which slot: 0 or 1.
  size_t slot;
  // How many bytes to program. Round it up if the flash needs that: the padding is never read.
  size_t length;
} rankle_slot_write;

// A constraint that an update renamed.
typedef struct rankle_rename {
  // Its name before.
  const char *from;
  // Its name after.
  const char *to;
} rankle_rename;

// What changed between a snapshot and the learner that it was carried over to.
typedef struct rankle_carried {
  // How many constraints kept what had been learnt about them.
  uint32_t kept;
  // How many of the kept constraints have a new name.
  uint32_t renamed;
  // How many of the kept constraints have a new index.
  uint32_t moved;
  // How many of the kept constraints have a new starting value.
  uint32_t restarted;
  // How many constraints are new, and so stand at their start.
  uint32_t added;
  // How many of the snapshot's constraints are gone.
  uint32_t removed;
  // 1 if the learner had to drop more than the removed constraints, such as pairs that no
  // ranking satisfies without them; else 0.
  uint16_t reset;
  // 1 if the snapshot held another learner or theory; else 0. The grammar that it predicted with
  // was then translated, and the rest of its state dropped, so `reset` is 1 too.
  uint16_t converted;
} rankle_carried;

// One feature of a candidate, or of another part.
typedef struct rankle_feature {
  // The index of the feature's weight.
  uint32_t index;
  // The feature's value, which multiplies its weight.
  float value;
} rankle_feature;

// A set of outputs, each a bag of parts, such as the spans of a parse. Leave unused fields zero.
//
// Each callback returns 0, or anything else to fail the call with `RANKLE_ERROR_CALLBACK`. It must
// not use the learner that called it. `scores` and `costs` have a number for each part, and a score
// of `-INFINITY` rules its part out. A learner that needs a missing callback is unsupported.
//
// The Hamming cost counts the parts that the gold lacks. Give any other as `RANKLE_COST_PARTS`.
typedef struct rankle_callbacks {
  // `sizeof(rankle_callbacks)`.
  uint32_t size;
  // How many weights the model has.
  uint32_t weights;
  // How many parts there are.
  uint32_t parts;
  // The most parts that one output uses.
  uint32_t longest;
  // The features of the parts, one part after another.
  const struct rankle_feature *features;
  // For each part, where its features end.
  const uint32_t *ends;
  // An opaque pointer that is passed to each callback.
  void *context;
  // Writes the output with the highest score, and how many parts it has. It is required.
  int (*best)(void *context, const float *scores, uint32_t *output, uint32_t *length);
  // Writes up to `k` outputs, best first, each in a row that is `longest` wide, their lengths,
  // and how many it found. It serves `mira` and the 0/1 cost.
  int (*k_best)(void *context,
                const float *scores,
                uint32_t k,
                uint32_t *outputs,
                uint32_t *lengths,
                uint32_t *found);
  // With P(output) ∝ exp(score), writes the expected count of each part to `amounts`, and the log
  // partition function ln Σ exp(score) to `log_mass`. `sga`, `eg` and the log loss need it.
  int (*expect)(void *context, const float *scores, float *amounts, float *log_mass);
  // Writes the output with the largest `(cost - gold_cost) * (1 + score - gold_score)`, and how
  // many parts it has. It serves the slack loss.
  int (*slack_best)(void *context,
                    const float *scores,
                    const float *costs,
                    float gold_score,
                    float gold_cost,
                    uint32_t *output,
                    uint32_t *length);
  // Returns 0 if `output` is a valid output. If this is null, any parts in range are accepted.
  int (*check)(void *context, const uint32_t *output, uint32_t length);
} rankle_callbacks;

// An open tagger. It borrows the pack's bytes, may be copied, and may be shared among threads.
typedef struct rankle_tagger {
  // Private.
  size_t opaque[16];
} rankle_tagger;

// A sequence of at least one token, with its attributes by number, for a model of your own.
//
// The model has `(attributes + labels) * labels` weights: a row for each attribute, and then one
// for each previous label.
typedef struct rankle_sequence {
  // `sizeof(rankle_sequence)`.
  uint32_t size;
  // How many labels the model has.
  uint32_t labels;
  // How many attributes the model has.
  uint32_t attributes;
  // How many tokens there are.
  uint32_t length;
  // `length + 1` indices: where in `indices` each token starts, and where the last one ends.
  const uint32_t *starts;
  // The numbers of the tokens' attributes.
  const uint32_t *indices;
  // The value of each of `indices`, or null if all are 1.
  const float *values;
} rankle_sequence;

// The status of a call that succeeded.
#define RANKLE_OK 0

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Fills `config`, whose size is `size`, with the defaults for `rankle_demotion_init`.
rankle_status rankle_demotion_defaults(rankle_demotion_config *config,
                                      size_t size,
                                      uint32_t constraints);

// The bytes that `rankle_demotion_init` needs, or 0 if it would refuse `config`.
size_t rankle_demotion_size(const rankle_demotion_config *config);

// Makes the learner that `config` describes, in `memory`.
rankle_status rankle_demotion_init(void *memory,
                                  size_t size,
                                  const rankle_demotion_config *config,
                                  struct rankle_learner **learner);

// `rankle_learner_from_pack` for what `rankle_demotion_init` can make. It links no other learner.
rankle_status rankle_demotion_from_pack(void *memory,
                                       size_t size,
                                       const struct rankle_pack *pack,
                                       uint64_t seed,
                                       struct rankle_learner **learner);

// Fills `config`, whose size is `size`, with the defaults for `rankle_mrcd_init`.
rankle_status rankle_mrcd_defaults(rankle_mrcd_config *config, size_t size, uint32_t constraints);

// The bytes that `rankle_mrcd_init` needs, or 0 if it would refuse `config`.
size_t rankle_mrcd_size(const rankle_mrcd_config *config);

// Makes the learner that `config` describes, in `memory`.
rankle_status rankle_mrcd_init(void *memory,
                              size_t size,
                              const rankle_mrcd_config *config,
                              struct rankle_learner **learner);

// `rankle_learner_from_pack` for what `rankle_mrcd_init` can make. It links no other learner.
rankle_status rankle_mrcd_from_pack(void *memory,
                                   size_t size,
                                   const struct rankle_pack *pack,
                                   uint64_t seed,
                                   struct rankle_learner **learner);

// Fills `config`, whose size is `size`, with the defaults for `rankle_gla_init`.
rankle_status rankle_gla_defaults(rankle_gla_config *config, size_t size, uint32_t constraints);

// The bytes that `rankle_gla_init` needs, or 0 if it would refuse `config`.
size_t rankle_gla_size(const rankle_gla_config *config);

// Makes the learner that `config` describes, in `memory`.
rankle_status rankle_gla_init(void *memory,
                             size_t size,
                             const rankle_gla_config *config,
                             struct rankle_learner **learner);

// `rankle_learner_from_pack` for what `rankle_gla_init` can make. It links no other learner.
rankle_status rankle_gla_from_pack(void *memory,
                                  size_t size,
                                  const struct rankle_pack *pack,
                                  uint64_t seed,
                                  struct rankle_learner **learner);

// Fills `config`, whose size is `size`, with the defaults for `rankle_majority_init`.
rankle_status rankle_majority_defaults(rankle_majority_config *config,
                                      size_t size,
                                      uint32_t constraints);

// The bytes that `rankle_majority_init` needs, or 0 if it would refuse `config`.
size_t rankle_majority_size(const rankle_majority_config *config);

// Makes the learner that `config` describes, in `memory`.
rankle_status rankle_majority_init(void *memory,
                                  size_t size,
                                  const rankle_majority_config *config,
                                  struct rankle_learner **learner);

// `rankle_learner_from_pack` for what `rankle_majority_init` can make. It links no other learner.
rankle_status rankle_majority_from_pack(void *memory,
                                       size_t size,
                                       const struct rankle_pack *pack,
                                       uint64_t seed,
                                       struct rankle_learner **learner);

// Fills `config`, whose size is `size`, with the defaults for `rankle_sampled_majority_init`.
rankle_status rankle_sampled_majority_defaults(rankle_sampled_majority_config *config,
                                              size_t size,
                                              uint32_t constraints);

// The bytes that `rankle_sampled_majority_init` needs, or 0 if it would refuse `config`.
size_t rankle_sampled_majority_size(const rankle_sampled_majority_config *config);

// Makes the learner that `config` describes, in `memory`.
rankle_status rankle_sampled_majority_init(void *memory,
                                          size_t size,
                                          const rankle_sampled_majority_config *config,
                                          struct rankle_learner **learner);

// `rankle_learner_from_pack` for what `rankle_sampled_majority_init` can make. It links no other learner.
rankle_status rankle_sampled_majority_from_pack(void *memory,
                                               size_t size,
                                               const struct rankle_pack *pack,
                                               uint64_t seed,
                                               struct rankle_learner **learner);

// Fills `config`, whose size is `size`, with the defaults for `rankle_inconsistency_init`.
rankle_status rankle_inconsistency_defaults(rankle_inconsistency_config *config,
                                           size_t size,
                                           uint32_t constraints);

// The bytes that `rankle_inconsistency_init` needs, or 0 if it would refuse `config`.
size_t rankle_inconsistency_size(const rankle_inconsistency_config *config);

// Makes the learner that `config` describes, in `memory`.
rankle_status rankle_inconsistency_init(void *memory,
                                       size_t size,
                                       const rankle_inconsistency_config *config,
                                       struct rankle_learner **learner);

// `rankle_learner_from_pack` for what `rankle_inconsistency_init` can make. It links no other learner.
rankle_status rankle_inconsistency_from_pack(void *memory,
                                            size_t size,
                                            const struct rankle_pack *pack,
                                            uint64_t seed,
                                            struct rankle_learner **learner);

// Fills `config`, whose size is `size`, with the defaults for `rankle_pool_init`.
rankle_status rankle_pool_defaults(rankle_pool_config *config, size_t size, uint32_t constraints);

// The bytes that `rankle_pool_init` needs, or 0 if it would refuse `config`.
size_t rankle_pool_size(const rankle_pool_config *config);

// Makes the learner that `config` describes, in `memory`.
rankle_status rankle_pool_init(void *memory,
                              size_t size,
                              const rankle_pool_config *config,
                              struct rankle_learner **learner);

// `rankle_learner_from_pack` for what `rankle_pool_init` can make. It links no other learner.
rankle_status rankle_pool_from_pack(void *memory,
                                   size_t size,
                                   const struct rankle_pack *pack,
                                   uint64_t seed,
                                   struct rankle_learner **learner);

// Fills `config`, whose size is `size`, with the defaults for `rankle_perceptron_init`.
rankle_status rankle_perceptron_defaults(rankle_perceptron_config *config,
                                        size_t size,
                                        uint32_t constraints);

// The bytes that `rankle_perceptron_init` needs, or 0 if it would refuse `config`.
size_t rankle_perceptron_size(const rankle_perceptron_config *config);

// Makes the learner that `config` describes, in `memory`.
rankle_status rankle_perceptron_init(void *memory,
                                    size_t size,
                                    const rankle_perceptron_config *config,
                                    struct rankle_learner **learner);

// `rankle_learner_from_pack` for what `rankle_perceptron_init` can make. It links no other learner.
rankle_status rankle_perceptron_from_pack(void *memory,
                                         size_t size,
                                         const struct rankle_pack *pack,
                                         uint64_t seed,
                                         struct rankle_learner **learner);

// Fills `config`, whose size is `size`, with the defaults for `rankle_sga_init`.
rankle_status rankle_sga_defaults(rankle_sga_config *config, size_t size, uint32_t constraints);

// The bytes that `rankle_sga_init` needs, or 0 if it would refuse `config`.
size_t rankle_sga_size(const rankle_sga_config *config);

// Makes the learner that `config` describes, in `memory`.
rankle_status rankle_sga_init(void *memory,
                             size_t size,
                             const rankle_sga_config *config,
                             struct rankle_learner **learner);

// `rankle_learner_from_pack` for what `rankle_sga_init` can make. It links no other learner.
rankle_status rankle_sga_from_pack(void *memory,
                                  size_t size,
                                  const struct rankle_pack *pack,
                                  uint64_t seed,
                                  struct rankle_learner **learner);

// Fills `config`, whose size is `size`, with the defaults for `rankle_pa_init`.
rankle_status rankle_pa_defaults(rankle_pa_config *config, size_t size, uint32_t constraints);

// The bytes that `rankle_pa_init` needs, or 0 if it would refuse `config`.
size_t rankle_pa_size(const rankle_pa_config *config);

// Makes the learner that `config` describes, in `memory`.
rankle_status rankle_pa_init(void *memory,
                            size_t size,
                            const rankle_pa_config *config,
                            struct rankle_learner **learner);

// `rankle_learner_from_pack` for what `rankle_pa_init` can make. It links no other learner.
rankle_status rankle_pa_from_pack(void *memory,
                                 size_t size,
                                 const struct rankle_pack *pack,
                                 uint64_t seed,
                                 struct rankle_learner **learner);

// Fills `config`, whose size is `size`, with the defaults for `rankle_mira_init`.
rankle_status rankle_mira_defaults(rankle_mira_config *config, size_t size, uint32_t constraints);

// The bytes that `rankle_mira_init` needs, or 0 if it would refuse `config`.
size_t rankle_mira_size(const rankle_mira_config *config);

// Makes the learner that `config` describes, in `memory`.
rankle_status rankle_mira_init(void *memory,
                              size_t size,
                              const rankle_mira_config *config,
                              struct rankle_learner **learner);

// `rankle_learner_from_pack` for what `rankle_mira_init` can make. It links no other learner.
rankle_status rankle_mira_from_pack(void *memory,
                                   size_t size,
                                   const struct rankle_pack *pack,
                                   uint64_t seed,
                                   struct rankle_learner **learner);

// Fills `config`, whose size is `size`, with the defaults for `rankle_subgradient_init`.
rankle_status rankle_subgradient_defaults(rankle_subgradient_config *config,
                                         size_t size,
                                         uint32_t constraints);

// The bytes that `rankle_subgradient_init` needs, or 0 if it would refuse `config`.
size_t rankle_subgradient_size(const rankle_subgradient_config *config);

// Makes the learner that `config` describes, in `memory`.
rankle_status rankle_subgradient_init(void *memory,
                                     size_t size,
                                     const rankle_subgradient_config *config,
                                     struct rankle_learner **learner);

// `rankle_learner_from_pack` for what `rankle_subgradient_init` can make. It links no other learner.
rankle_status rankle_subgradient_from_pack(void *memory,
                                          size_t size,
                                          const struct rankle_pack *pack,
                                          uint64_t seed,
                                          struct rankle_learner **learner);

// Fills `config`, whose size is `size`, with the defaults for `rankle_eg_init`.
rankle_status rankle_eg_defaults(rankle_eg_config *config, size_t size, uint32_t constraints);

// The bytes that `rankle_eg_init` needs, or 0 if it would refuse `config`.
size_t rankle_eg_size(const rankle_eg_config *config);

// Makes the learner that `config` describes, in `memory`.
rankle_status rankle_eg_init(void *memory,
                            size_t size,
                            const rankle_eg_config *config,
                            struct rankle_learner **learner);

// `rankle_learner_from_pack` for what `rankle_eg_init` can make. It links no other learner.
rankle_status rankle_eg_from_pack(void *memory,
                                 size_t size,
                                 const struct rankle_pack *pack,
                                 uint64_t seed,
                                 struct rankle_learner **learner);

// Fills `config`, whose size is `size`, with the defaults for `rankle_bayes_init`.
rankle_status rankle_bayes_defaults(rankle_bayes_config *config, size_t size, uint32_t constraints);

// The bytes that `rankle_bayes_init` needs, or 0 if it would refuse `config`.
size_t rankle_bayes_size(const rankle_bayes_config *config);

// Makes the learner that `config` describes, in `memory`.
rankle_status rankle_bayes_init(void *memory,
                               size_t size,
                               const rankle_bayes_config *config,
                               struct rankle_learner **learner);

// `rankle_learner_from_pack` for what `rankle_bayes_init` can make. It links no other learner.
rankle_status rankle_bayes_from_pack(void *memory,
                                    size_t size,
                                    const struct rankle_pack *pack,
                                    uint64_t seed,
                                    struct rankle_learner **learner);

// Writes to `sounds` the sound of each of a recogniser's `count` tokens, for `rankle_attempt`. Do it
// once. Tokens may be phones in any spelling, or letters; word pieces are `RANKLE_ERROR_WORD_PIECES`. `-`,
// `<blank>`, `<pad>`, `|`, `sil` and the like are silent, and any other counts as a sound without a name.
rankle_status rankle_coach_tokens(const struct rankle_rules *rules,
                                 const char *const *tokens,
                                 size_t count,
                                 uint16_t *sounds);

// Gives the bytes of scratch and the number of verdicts that `sentence` needs, for an attempt of
// at most `frames` frames or heard phones.
rankle_status rankle_coach_needs(const struct rankle_rules *rules,
                                const struct rankle_learner *learner,
                                const char *sentence,
                                size_t frames,
                                size_t *scratch_size,
                                size_t *verdicts);

// Gives the byte range in `sentence` of the word that makes other calls refuse it, or else of the
// first word that is not judged. If there is neither, both are 0.
rankle_status rankle_coach_unknown(const struct rankle_rules *rules,
                                  const char *sentence,
                                  size_t *start,
                                  size_t *end);

// Aligns an attempt with its sentence, writes a verdict on each phone of the likeliest
// pronunciation of each word, and gives their `count`. Then `learner` learns from the attempt.
//
// `match` tells whether it was this sentence. If it was not, nothing is learnt, and the person
// should be asked to try again.
rankle_status rankle_coach_assess(const struct rankle_rules *rules,
                                 struct rankle_learner *learner,
                                 const struct rankle_attempt *attempt,
                                 void *scratch,
                                 size_t scratch_size,
                                 struct rankle_verdict *verdicts,
                                 size_t capacity,
                                 size_t *count,
                                 rankle_match *match);

// Writes what is `expected` of each phone of the first pronunciation of each word of `sentence`,
// with the likeliest error as `instead`, and gives their `count`.
rankle_status rankle_coach_forecast(const struct rankle_rules *rules,
                                   const struct rankle_learner *learner,
                                   const char *sentence,
                                   void *scratch,
                                   size_t scratch_size,
                                   struct rankle_verdict *verdicts,
                                   size_t capacity,
                                   size_t *count);

// Writes the indices of `count` sentences or words to `order`, sorted by the errors per sound that
// are expected of this person, most first. Among five or more, the first place is a random draw
// that favours the hardest, and changes after each attempt. The scratch must hold the most that
// `rankle_coach_needs` gives for any of them, plus 4 bytes for each.
rankle_status rankle_coach_practice(const struct rankle_rules *rules,
                                   const struct rankle_learner *learner,
                                   const char *const *sentences,
                                   size_t count,
                                   void *scratch,
                                   size_t scratch_size,
                                   uint32_t *order);

// Gives the bytes of scratch that `rankle_coach_sounds` needs, and how many sounds there are.
rankle_status rankle_coach_sounds_needs(const struct rankle_rules *rules,
                                       size_t *scratch_size,
                                       size_t *count);

// Writes how this person does with at most `capacity` sounds, and gives their `count`. The weak ones come
// first, then the others that they have attempted, then the rest, each with the hardest first.
rankle_status rankle_coach_sounds(const struct rankle_rules *rules,
                                 const struct rankle_learner *learner,
                                 void *scratch,
                                 size_t scratch_size,
                                 struct rankle_sound *sounds,
                                 size_t capacity,
                                 size_t *count);

// Checks the rules that `rankle coach train` or `rankle pack --rules` put in a pack.
rankle_status rankle_rules_open(const struct rankle_pack *pack, struct rankle_rules *rules);

// Gives the harmony of `word` as it stands: minus the sum of the weights of its marks, so that
// higher is better. `weights` has one for each of the `count` constraints, as from
// `rankle_pack_values` or `rankle_values`. It needs no scratch.
rankle_status rankle_rules_harmony(const struct rankle_rules *rules,
                                  const float *weights,
                                  size_t count,
                                  const char *word,
                                  float *harmony);

// The bytes that `rankle_lattice_init` needs.
size_t rankle_lattice_size(void);

// Makes a structure whose outputs are the paths from state 0 to the highest state.
//
// The `count` arcs are in the order of the states they leave. Their marks are either `counts` or
// `reals`, a row for each arc, and the other is null. Arcs and marks must stay in place.
rankle_status rankle_lattice_init(void *memory,
                                 size_t size,
                                 uint32_t constraints,
                                 const struct rankle_arc *arcs,
                                 size_t count,
                                 const uint8_t *counts,
                                 const float *reals,
                                 const struct rankle_structure **structure);

// Turns a recogniser's `count` posteriors into log likelihoods, by dividing out its priors. Both
// are probabilities, at any scale. If every posterior is 0 the status is `RANKLE_ERROR_NO_MATCH`.
rankle_status rankle_divide_prior(const float *posteriors,
                                 const float *priors,
                                 float *likelihoods,
                                 size_t count);

// Returns `RANKLE_ERROR_NO_MATCH` if `other`, the log likelihood of noise or of any other word, is
// above those of all `count` candidates. Such speech should not be learnt from.
rankle_status rankle_ensure_match(const float *likelihoods, size_t count, float other);

// Gives the bytes of scratch that the `rankle_grammar_` calls need for this example.
rankle_status rankle_grammar_scratch_size(const struct rankle_example *example, size_t *size);

// Samples one output, with the noise that `seed` gives, and writes its parts: in a tableau, one
// candidate. Tied candidates have equal chances.
rankle_status rankle_grammar_produce(const struct rankle_grammar *grammar,
                                    const struct rankle_example *example,
                                    uint64_t seed,
                                    void *scratch,
                                    size_t scratch_size,
                                    uint32_t *output,
                                    size_t capacity,
                                    size_t *length);

// Writes the probability of each of the `count` candidates. Without noise they are exact and tied
// candidates share; with noise they are estimated from `samples` utterances.
rankle_status rankle_grammar_probabilities(const struct rankle_grammar *grammar,
                                          const struct rankle_example *example,
                                          uint32_t samples,
                                          uint64_t seed,
                                          void *scratch,
                                          size_t scratch_size,
                                          float *shares,
                                          size_t count);

// Writes up to `capacity` candidates of a tableau, the most harmonic first, and how many it found.
// Noise plays no part.
rankle_status rankle_grammar_n_best(const struct rankle_grammar *grammar,
                                   const struct rankle_example *example,
                                   void *scratch,
                                   size_t scratch_size,
                                   uint32_t *best,
                                   size_t capacity,
                                   size_t *found);

// Gives the constraint on which `loser` loses to `winner`, or `RANKLE_NONE`. Under a ranking it
// holds the fatal mark; under weights it costs `loser` the most.
rankle_status rankle_grammar_fatal(const struct rankle_grammar *grammar,
                                  const struct rankle_example *example,
                                  uint32_t winner,
                                  uint32_t loser,
                                  uint32_t *constraint);

// Writes the stratum of each of the `count` constraints, from 0 for the highest.
rankle_status rankle_grammar_strata(const struct rankle_grammar *grammar,
                                   uint32_t *strata,
                                   size_t count);

// Reads the grammar as a ranking, and writes weights under which Harmonic Grammar picks the same
// winners wherever marks are whole numbers up to `most_marks`. If a `float` cannot hold them
// exactly, the status is `RANKLE_ERROR_TOO_LARGE`.
rankle_status rankle_grammar_to_weights(const struct rankle_grammar *grammar,
                                       uint32_t most_marks,
                                       float *weights,
                                       size_t count);

// Fills `info`, whose size is `size`.
rankle_status rankle_learner_info(const struct rankle_learner *learner,
                                 struct rankle_info *info,
                                 size_t size);

// Gives the bytes of scratch that any call on this learner needs for this example, or for one
// that is no larger.
rankle_status rankle_scratch_size(const struct rankle_learner *learner,
                                 const struct rankle_example *example,
                                 size_t *size);

// Predicts, then learns from what was heard, and tells how the prediction fared.
rankle_status rankle_observe(struct rankle_learner *learner,
                            const struct rankle_example *example,
                            void *scratch,
                            size_t scratch_size,
                            rankle_outcome *outcome);

// Gives the index of the candidate that the learner predicts.
rankle_status rankle_predict(const struct rankle_learner *learner,
                            const struct rankle_example *example,
                            void *scratch,
                            size_t scratch_size,
                            uint32_t *candidate);

// Writes the parts of the predicted output to `output`, and their number to `length`.
rankle_status rankle_predict_output(const struct rankle_learner *learner,
                                   const struct rankle_example *example,
                                   void *scratch,
                                   size_t scratch_size,
                                   uint32_t *output,
                                   size_t capacity,
                                   size_t *length);

// Writes the probability of each of the `count` candidates, or the expected amount of each part.
rankle_status rankle_probabilities(const struct rankle_learner *learner,
                                  const struct rankle_example *example,
                                  void *scratch,
                                  size_t scratch_size,
                                  float *shares,
                                  size_t count);

// Writes the ranking value or weight of each of the `count` constraints.
rankle_status rankle_values(const struct rankle_learner *learner, float *values, size_t count);

// Does what `rankle_values` does, and fills `grammar`, whose size is `size`, with those values and
// the learner's theory and noise. The `rankle_grammar_` calls then explain what it has learnt.
rankle_status rankle_learner_grammar(const struct rankle_learner *learner,
                                    float *values,
                                    size_t count,
                                    struct rankle_grammar *grammar,
                                    size_t size);

// Writes why `rankle_learner_init` would refuse the learner and settings of `recipe`, such as
// "`plasticity` of gla must be at least 0", or an empty string if it would not. `size` must be at
// least `RANKLE_MESSAGE_BYTES`. `setting` gets the index of the setting at fault, or `RANKLE_NONE`.
rankle_status rankle_recipe_message(const struct rankle_recipe *recipe,
                                   char *text,
                                   size_t size,
                                   uint32_t *setting);

// Does what `rankle_recipe_message` does for a typed config, such as a `rankle_gla_config` with
// the name "gla". A setting goes by the name of its command-line option.
rankle_status rankle_config_message(const char *name, const void *config, char *text, size_t size);

// Gives the bytes that `rankle_learner_init` needs.
rankle_status rankle_learner_size(const struct rankle_recipe *recipe, size_t *size);

// Makes the learner that `recipe` names, in `memory`. This links every learner.
rankle_status rankle_learner_init(void *memory,
                                 size_t size,
                                 const struct rankle_recipe *recipe,
                                 struct rankle_learner **learner);

// Gives the bytes that `rankle_learner_from_pack` needs.
rankle_status rankle_learner_size_from_pack(const struct rankle_pack *pack, size_t *size);

// Starts a new person's learner from the model in a pack. This links every learner.
rankle_status rankle_learner_from_pack(void *memory,
                                      size_t size,
                                      const struct rankle_pack *pack,
                                      uint64_t seed,
                                      struct rankle_learner **learner);

// Gives the bytes that `rankle_learner_from_snapshot` needs.
rankle_status rankle_learner_size_from_snapshot(const void *bytes, size_t length, size_t *size);

// Makes the learner that a snapshot holds, in `memory`. This links every learner. Its constraints
// are the snapshot's, so to use it with a pack that may have changed, call `rankle_carry_over`.
rankle_status rankle_learner_from_snapshot(void *memory,
                                          size_t size,
                                          const void *bytes,
                                          size_t length,
                                          struct rankle_learner **learner);

// Sets the rankings that a `gla` must keep. `pairs` holds `count` times the index of a higher
// constraint and then that of a lower one, and `fixed_rankings` in its settings must leave room
// for them. A cycle is `RANKLE_ERROR_INCONSISTENT`. They are saved, and carried over.
rankle_status rankle_gla_fix_rankings(struct rankle_learner *learner,
                                     const uint32_t *pairs,
                                     size_t count,
                                     void *scratch,
                                     size_t scratch_size);

// Sets the factor by which a `gla` multiplies the steps of each of its `count` constraints.
// They are saved, and carried over.
rankle_status rankle_gla_set_plasticity_factors(struct rankle_learner *learner,
                                               const float *factors,
                                               size_t count);

// Writes how sure `halving`, `weighted-majority` or `sampled-majority` is of each ranking of two
// constraints. With N constraints `count` is N × N, and `shares[a * N + b]` is the share of the
// vote that ranks `a` above `b`. The scratch for any example is enough. `rankle_values` gives the
// best single ranking.
rankle_status rankle_dominance(const struct rankle_learner *learner,
                              float *shares,
                              size_t count,
                              void *scratch,
                              size_t scratch_size);

// Does what `rankle_gla_from_pack` does in about half the flash, for Boersma's own GLA alone:
// Stochastic OT with noise, the rule `symmetric-all`, and no `likelihoods`. Anything else is
// `RANKLE_ERROR_UNSUPPORTED`. The snapshots and the bits are the same.
rankle_status rankle_plain_gla_from_pack(void *memory,
                                        size_t size,
                                        const struct rankle_pack *pack,
                                        uint64_t seed,
                                        struct rankle_learner **learner);

// Checks the pack in `bytes`, which may lie in flash at any alignment and must stay there.
rankle_status rankle_pack_open(const void *bytes, size_t length, struct rankle_pack *pack);

// Gives how many constraints and how many tableaux the pack has.
rankle_status rankle_pack_counts(const struct rankle_pack *pack,
                                uint32_t *constraints,
                                uint32_t *tableaux);

// Writes the value that each of the `count` constraints starts from in the pack's grammar. It
// links no learner.
rankle_status rankle_pack_values(const struct rankle_pack *pack, float *values, size_t count);

// Fills `example`, whose size is `size`, with one of the pack's tableaux. Before you learn from
// it, set `heard` or `likelihoods`.
rankle_status rankle_pack_example(const struct rankle_pack *pack,
                                 uint32_t tableau,
                                 struct rankle_example *example,
                                 size_t size);

// Writes the log likelihoods of a tableau's `count` candidates: 0 if heard as `form`, else `-INFINITY`.
rankle_status rankle_pack_hear(const struct rankle_pack *pack,
                              uint32_t tableau,
                              const char *form,
                              float *likelihoods,
                              size_t count);

// Gives the name of a constraint. Like all names from a pack, it is UTF-8 and lies in the pack.
rankle_status rankle_pack_constraint(const struct rankle_pack *pack,
                                    uint32_t constraint,
                                    const char **name);

// Gives the input of a tableau.
rankle_status rankle_pack_input(const struct rankle_pack *pack, uint32_t tableau, const char **name);

// Gives the output of a candidate.
rankle_status rankle_pack_output(const struct rankle_pack *pack,
                                uint32_t tableau,
                                uint32_t candidate,
                                const char **name);

// Gives the index of the constraint that has this name.
rankle_status rankle_pack_find_constraint(const struct rankle_pack *pack,
                                         const char *name,
                                         uint32_t *constraint);

// Gives the index of the first tableau that has this input.
rankle_status rankle_pack_find_input(const struct rankle_pack *pack,
                                    const char *name,
                                    uint32_t *tableau);

// Gives the index of the first candidate of a tableau that has this output.
rankle_status rankle_pack_find_output(const struct rankle_pack *pack,
                                     uint32_t tableau,
                                     const char *name,
                                     uint32_t *candidate);

// Writes the `count` weights at which a learner that reranks `rankle_hypotheses` must start, under
// which it agrees with the recogniser. Let its weights be negative.
rankle_status rankle_reranker_start(float *start, size_t count);

// The bytes that `rankle_hypotheses` needs for at most this many hypotheses and names.
size_t rankle_hypotheses_size(uint32_t hypotheses, uint32_t names);

// Makes a recogniser's n best a list for a learner of this many weights. It borrows nothing.
//
// `features` has a token for each hypothesis, and `scores` the recogniser's score for each, in any
// unit in which higher is better. A feature finds its weight by the hash of its name.
rankle_status rankle_hypotheses(void *memory,
                               size_t size,
                               uint32_t weights,
                               const struct rankle_sentence *features,
                               const float *scores,
                               const struct rankle_structure **structure);

// Finds the latest snapshot that was written whole, for `rankle_carry_over` or `rankle_restore`.
// It lies in the flash. If there is none, the status is `RANKLE_ERROR_ABSENT`.
rankle_status rankle_slots_latest(const struct rankle_slots *slots,
                                 const void **bytes,
                                 size_t *length);

// Saves the learner in `buffer`, and tells you which slot to erase and program with it. A power
// cut while you do so leaves the old snapshot or the new one.
//
// The buffer and each slot need `RANKLE_SLOT_OVERHEAD` bytes more than the snapshot. The learner
// notes which slot it named, so two threads must not stage it at once.
rankle_status rankle_slots_stage(const struct rankle_slots *slots,
                                const struct rankle_learner *learner,
                                const struct rankle_names *names,
                                void *buffer,
                                size_t size,
                                struct rankle_slot_write *write);

// Tells the learner that what `rankle_slots_stage` last gave was not written after all, as when
// the flash reported a failure. The next save then takes the same slot, and spares the other.
rankle_status rankle_slots_cancel(const struct rankle_learner *learner);

// Gives the most bytes that a snapshot of this learner can take, however much it goes on to learn.
rankle_status rankle_snapshot_size(const struct rankle_learner *learner,
                                  const struct rankle_names *names,
                                  size_t *size);

// Writes a snapshot of the learner's whole state, and gives its length.
rankle_status rankle_save(const struct rankle_learner *learner,
                         const struct rankle_names *names,
                         void *buffer,
                         size_t size,
                         size_t *written);

// Overwrites an initialised learner with the one in a snapshot, settings and start included. It goes on bit
// for bit as if it had never stopped. The snapshot must hold the same learner and constraints.
rankle_status rankle_restore(struct rankle_learner *learner,
                            const struct rankle_names *names,
                            const void *bytes,
                            size_t length);

// Carries what a snapshot's learner had learnt over to this one, which keeps its own constraints,
// settings and start. If none of those changed it goes on bit for bit, so an app can always
// resume with this call. The snapshot may hold any learner, under any theory.
//
// For each of the `count` constraints, `origins` gets its index in the snapshot, or `RANKLE_NONE`
// if it is new. `renames` may list every rename that the app has ever made, so long as no name has
// passed to a second constraint. Without names, the number of constraints must be the same.
rankle_status rankle_carry_over(struct rankle_learner *learner,
                               const struct rankle_names *names,
                               const void *bytes,
                               size_t length,
                               const struct rankle_rename *renames,
                               size_t rename_count,
                               uint32_t *origins,
                               size_t count,
                               struct rankle_carried *carried);

// Gives the name that a constraint has in a snapshot, such as one that an update removed. It lies
// in the snapshot's bytes.
rankle_status rankle_snapshot_constraint(const void *bytes,
                                        size_t length,
                                        uint32_t constraint,
                                        const char **name);

// The library's version, 10000 × major + 100 × minor + patch. Compare it with the header's `RANKLE_VERSION`.
uint32_t rankle_version(void);

// The cause of a status and its remedy, in English. The text is static.
const char *rankle_message(rankle_status status);

// The bytes that `rankle_prepare` needs for a tableau of this size, or 0 for an unknown theory.
size_t rankle_prepared_size(uint32_t constraints, uint32_t candidates, uint32_t theory);

// Prepares an example's tableau for a `rankle_theory`, to make it fast if it is used often.
//
// Put the result in another example's `structure`. It gives the same bits as the tableau itself,
// whose marks must stay in place.
rankle_status rankle_prepare(void *memory,
                            size_t size,
                            const struct rankle_example *example,
                            uint32_t theory,
                            const struct rankle_structure **structure);

// Gives how many parts an example has, and the most that one output uses. A tableau has a part
// for each candidate, and an output is one of them.
rankle_status rankle_example_parts(const struct rankle_example *example,
                                  size_t *parts,
                                  size_t *longest);

// Makes a structure of your own for learners of weights, to put in an example's `structure`.
//
// `callbacks` is copied. The features and their ends must stay as they are while it is used.
rankle_status rankle_custom_structure(void *memory,
                                     size_t size,
                                     const struct rankle_callbacks *callbacks,
                                     const struct rankle_structure **structure);

// Makes a list for learners of weights, to put in an example's `structure`.
//
// `values` has a row for each candidate and a column for each weight, and must stay as it is while
// the list is used. A candidate's score is its values times the weights, and the highest wins.
rankle_status rankle_dense_list(void *memory,
                               size_t size,
                               uint32_t weights,
                               uint32_t candidates,
                               const float *values,
                               const struct rankle_structure **structure);

// Does what `rankle_dense_list` does for candidates that have few features each.
//
// Candidate `i` has the `features` from `ends[i - 1]`, or from the first, up to `ends[i]`. They
// come in any order, and repeats add up.
rankle_status rankle_sparse_list(void *memory,
                                size_t size,
                                uint32_t weights,
                                uint32_t candidates,
                                const struct rankle_feature *features,
                                const uint32_t *ends,
                                const struct rankle_structure **structure);

// Checks the tagger that `rankle tagger train` put in a pack. Nothing of it is copied.
rankle_status rankle_tagger_open(const struct rankle_pack *pack, struct rankle_tagger *tagger);

// Gives how many labels the tagger has.
rankle_status rankle_tagger_labels(const struct rankle_tagger *tagger, uint32_t *count);

// Gives the name of a label.
rankle_status rankle_tagger_label(const struct rankle_tagger *tagger,
                                 uint32_t label,
                                 const char **name);

// Gives the index of the label that has this name.
rankle_status rankle_tagger_find_label(const struct rankle_tagger *tagger,
                                      const char *name,
                                      uint32_t *label);

// Gives the bytes of scratch for sentences of at most `length` tokens. With `n` = 0 that is enough for
// `rankle_tagger_tag`; with `n` > 0, also for `rankle_tagger_marginals` and the `n` best labellings.
rankle_status rankle_tagger_scratch_size(const struct rankle_tagger *tagger,
                                        uint32_t length,
                                        uint32_t n,
                                        size_t *size);

// Writes the best label for each token. Attributes that the tagger does not know are passed over.
rankle_status rankle_tagger_tag(const struct rankle_tagger *tagger,
                               const struct rankle_sentence *sentence,
                               void *scratch,
                               size_t scratch_size,
                               uint32_t *labels);

// Writes the probability of each label at each token, token after token: `count` in all.
rankle_status rankle_tagger_marginals(const struct rankle_tagger *tagger,
                                     const struct rankle_sentence *sentence,
                                     void *scratch,
                                     size_t scratch_size,
                                     float *shares,
                                     size_t count);

// Writes the `n` best labellings, one after another and best first, the probability of each,
// and how many there were.
rankle_status rankle_tagger_n_best(const struct rankle_tagger *tagger,
                                  const struct rankle_sentence *sentence,
                                  uint32_t n,
                                  void *scratch,
                                  size_t scratch_size,
                                  uint32_t *labels,
                                  float *probabilities,
                                  uint32_t *found);

// Writes `count` starting weights for a learner that adapts `tagger`. With them, it tags as `tagger` does.
// Give them as `start` in the learner's config, and allow negative weights.
//
// You choose `count`, and keep it through updates. An attribute and a label find their weight by
// the hash of their names, so what was learnt holds for a retrained tagger. The start records the
// tagger's own weights, so that `rankle_carry_over` does not count a correction twice if that
// tagger has learnt it too.
rankle_status rankle_tagger_start_from(const struct rankle_tagger *tagger,
                                      float *start,
                                      size_t count);

// Gives the bytes that `rankle_tagger_structure_for` needs for at most this many tokens and names.
rankle_status rankle_tagger_structure_size(const struct rankle_tagger *tagger,
                                          uint32_t length,
                                          uint32_t names,
                                          size_t *size);

// Makes the chain of `sentence` on which `learner` adapts the tagger. The learner must have begun
// at `rankle_tagger_start_from`. The chain borrows nothing.
rankle_status rankle_tagger_structure_for(void *memory,
                                         size_t size,
                                         const struct rankle_tagger *tagger,
                                         const struct rankle_learner *learner,
                                         const struct rankle_sentence *sentence,
                                         const struct rankle_structure **structure);

// The bytes that `rankle_chain` needs.
size_t rankle_chain_size(void);

// Makes the structure of all labellings of `sequence`, whose arrays must stay in place.
rankle_status rankle_chain(void *memory,
                          size_t size,
                          const struct rankle_sequence *sequence,
                          const struct rankle_structure **structure);

// Writes the `2 * length - 1` parts of the output that gives `length` tokens these labels, in a
// chain that has `label_count` labels. They go in an example's `output`.
rankle_status rankle_chain_output(uint32_t label_count,
                                 const uint32_t *labels,
                                 uint32_t length,
                                 uint32_t *output);

// Writes the label that `output`, from `rankle_predict_output`, gives each of `length` tokens.
rankle_status rankle_chain_labels(uint32_t label_count,
                                 const uint32_t *output,
                                 uint32_t length,
                                 uint32_t *labels);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* RANKLE_H */
