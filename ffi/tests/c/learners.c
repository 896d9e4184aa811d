/* Every way to make a learner, and structs that are shorter than the library's. */

#include "common.h"

/* The scratch that a learner asks for is within twice the most that a call uses, and 128 bytes. */
static void check_scratch(rankle_learner *learner) {
    enum { CANDIDATES = 100 };
    uint8_t counts[5 * CANDIDATES];
    float shares[CANDIDATES], likelihoods[CANDIDATES], values[5];
    for (uint32_t cell = 0; cell < sizeof counts; cell++) counts[cell] = (cell + 1) * 2654435761u >> 30;
    /* Candidate 1 has no marks, and what was heard may be any other. */
    memset(counts + 5, 0, 5);
    for (int row = 0; row < CANDIDATES; row++) likelihoods[row] = row == 1 ? -INFINITY : 0;
    rankle_example plain = {.size = sizeof plain, .constraints = 5, .candidates = CANDIDATES, .counts = counts};
    rankle_example prepared = {.size = sizeof prepared};
    rankle_grammar grammar;
    rankle_outcome outcome;
    size_t asked, least, used = 0;
    OK(rankle_learner_grammar(learner, values, 5, &grammar, sizeof grammar));
    size_t size = rankle_prepared_size(5, CANDIDATES, grammar.theory);
    OK(rankle_prepare(malloc(size), size, &plain, grammar.theory, &prepared.structure));
    OK(rankle_scratch_size(learner, &plain, &asked));
    buffer untaught = saved(learner);
    for (int way = 0; way < 4; way++) {
        rankle_example example = way % 2 ? prepared : plain;
        example.likelihoods = way < 2 ? NULL : likelihoods;
        FIND_LEAST(least, asked, rankle_probabilities(learner, &example, SIZED(bytes), shares, CANDIDATES));
        used = least > used ? least : used;
        if (rankle_observe(learner, &example, SIZED(asked), &outcome) == RANKLE_ERROR_UNSUPPORTED) continue;
        FIND_LEAST(least, asked, rankle_restore(learner, &names, untaught.bytes, untaught.length) ||
                                     rankle_observe(learner, &example, SIZED(bytes), &outcome));
        used = least > used ? least : used;
    }
    OK(rankle_restore(learner, &names, untaught.bytes, untaught.length));
    assert(asked <= 2 * used + 128);
}

static void check_learning(rankle_learner *learner) {
    uint32_t candidate;
    check_scratch(learner);
    teach(learner, &vcvc, 200);
    OK(rankle_predict(learner, &vcvc, SCRATCH, &candidate));
    assert(candidate == 3 && chance(learner, &vcvc) > 0.5f);
}

/* Each learner's four calls agree with those that take any learner. */
#define CHECK_FAMILY(family) \
    do { \
        rankle_##family##_config config; \
        rankle_learner *learner, *copy; \
        OK(rankle_##family##_defaults(&config, sizeof config, 5)); \
        size_t size = rankle_##family##_size(&config), same; \
        FAILS(SHORT_BUFFER, rankle_##family##_init(malloc(size), size - 1, &config, &learner)); \
        OK(rankle_##family##_init(malloc(size), size, &config, &learner)); \
        for (config.size = 8; config.size < sizeof config; config.size += config.size < 24 ? 8 : 4) { \
            void *shorter = memcpy(malloc(config.size), &config, config.size); \
            OK(rankle_##family##_init(malloc(size), size, shorter, &copy)); \
            assert(alike(learner, copy)); \
        } \
        check_learning(learner); \
        buffer snapshot = saved(learner); \
        rankle_pack pack = pack_of("MODL", snapshot); \
        OK(rankle_learner_size_from_snapshot(snapshot.bytes, snapshot.length, &same)); \
        assert(same == size); \
        OK(rankle_learner_from_snapshot(malloc(size), size, snapshot.bytes, snapshot.length, &copy)); \
        assert(alike(learner, copy)); \
        OK(rankle_learner_size_from_pack(&pack, &same)); \
        OK(rankle_learner_from_pack(malloc(same), same, &pack, 7, &copy)); \
        OK(rankle_##family##_from_pack(malloc(size), size, &pack, 7, &learner)); \
        assert(same == size && alike(learner, copy)); \
    } while (0)

static void the_plain_gla_is_the_gla(void) {
    rankle_learner *full = named("gla"), *plain;
    rankle_pack pack = pack_of("MODL", saved(full)), other = pack_of("MODL", saved(named("sga")));
    void *memory = malloc(512);
    OK(rankle_plain_gla_from_pack(memory, 512, &pack, 1, &plain));
    FAILS(OTHER_LEARNER, rankle_plain_gla_from_pack(memory, 512, &other, 1, &plain));
    teach(full, &vcvc, 100);
    teach(plain, &vcvc, 100);
    assert(alike(full, plain));
}

static void a_vote_tells_how_sure_it_is(void) {
    rankle_learner *learner = named("halving");
    float shares[25];
    teach(learner, &vcvc, 1);
    OK(rankle_dominance(learner, shares, 25, SCRATCH));
    assert(shares[0 * 5 + 4] > 0.5f && fabsf(shares[0 * 5 + 4] + shares[4 * 5 + 0] - 1) < 1e-5f);
    FAILS(UNSUPPORTED, rankle_dominance(named("gla"), shares, 25, SCRATCH));
}

static void check_message(const char *learner, rankle_setting setting, uint32_t culprit, const char *expected) {
    rankle_setting settings[] = {{"allow-negative", NULL, 1}, setting};
    rankle_recipe recipe = {sizeof recipe, 5, 1, learner, NULL, settings, 2};
    char *text = malloc(RANKLE_MESSAGE_BYTES);
    uint32_t found;
    size_t size;
    OK(rankle_recipe_message(&recipe, text, RANKLE_MESSAGE_BYTES, &found));
    assert(found == culprit && strstr(text, expected));
    assert((rankle_learner_size(&recipe, &size) == RANKLE_OK) == !*text);
}

static void a_message_names_the_bad_setting(void) {
    rankle_pool_config config;
    char text[RANKLE_MESSAGE_BYTES];
    check_message("mira", (rankle_setting){"k", NULL, 0}, 1, "`k` of mira must be a whole number from 1 to 1000");
    check_message("sga", (rankle_setting){"plasticity", NULL, NAN}, 1, "`plasticity` of sga must be at least 0");
    check_message("sga", (rankle_setting){"noise", NULL, 2}, 1, "no setting `noise`; it has plasticity");
    check_message("gal", (rankle_setting){"noise", NULL, 2}, RANKLE_NONE, "no learner `gal`; the learners are cd");
    check_message("sga", (rankle_setting){"plasticity", "auto", 0}, RANKLE_NONE, "");
    OK(rankle_pool_defaults(&config, sizeof config, 5));
    assert(config.settings.rate == RANKLE_AUTO && rankle_pool_size(&config) > 0);
    config.settings.members = 0;
    OK(rankle_config_message("pool", &config, text, sizeof text));
    assert(!strcmp(text, "`members` of pool must be a whole number from 1 to 1024"));
    FAILS(SHORT_BUFFER, rankle_config_message("pool", &config, text, sizeof text - 1));
}

/* A copy of as much of a struct as comes before `field`, with nothing readable after it. */
#define BEFORE(field, type, whole) shortened(whole, offsetof(type, field))

static void *shortened(const void *whole, size_t size) {
    uint32_t *copy = memcpy(malloc(size), whole, size);
    *copy = (uint32_t)size;
    return copy;
}

static void shorter_structs_take_defaults(void) {
    rankle_recipe recipe = {.constraints = 5, .seed = 1, .name = "gla"};
    rankle_learner *whole = named("gla"), *learner;
    rankle_pack pack = opened(read_sample("vcvc.pack"));
    rankle_example *example = BEFORE(reals, rankle_example, &vcvc);
    rankle_info *info = malloc(offsetof(rankle_info, name));
    rankle_gla_config *config = malloc(offsetof(rankle_gla_config, settings.leak));
    uint32_t candidate;
    OK(rankle_learner_init(malloc(512), 512, BEFORE(start, rankle_recipe, &recipe), &learner));
    teach(whole, &vcvc, 50);
    teach(learner, example, 50);
    assert(alike(whole, learner));

    OK(rankle_learner_info(learner, info, offsetof(rankle_info, name)));
    assert(info->size == offsetof(rankle_info, name) && info->data == 50);
    OK(rankle_pack_example(&pack, 0, example, offsetof(rankle_example, reals)));
    OK(rankle_predict(learner, example, SCRATCH, &candidate));
    assert(example->size == offsetof(rankle_example, reals) && candidate == 3);
    OK(rankle_gla_defaults(config, offsetof(rankle_gla_config, settings.leak), 5));
    OK(rankle_gla_init(malloc(512), 512, config, &learner));
    assert(alike(learner, named("gla")));

    example->size -= 2;
    FAILS(BAD_SHAPE, rankle_predict(learner, example, SCRATCH, &candidate));
    example->size = sizeof *example + 8;
    FAILS(NEWER_VERSION, rankle_predict(learner, example, SCRATCH, &candidate));
}

int main(void) {
    CHECK_FAMILY(demotion);
    CHECK_FAMILY(mrcd);
    CHECK_FAMILY(gla);
    CHECK_FAMILY(majority);
    CHECK_FAMILY(sampled_majority);
    CHECK_FAMILY(perceptron);
    CHECK_FAMILY(sga);
    CHECK_FAMILY(pa);
    CHECK_FAMILY(mira);
    CHECK_FAMILY(subgradient);
    CHECK_FAMILY(eg);
    CHECK_FAMILY(bayes);
    CHECK_FAMILY(inconsistency);
    CHECK_FAMILY(pool);
    check_learning(named("sga"));
    check_learning(named("pool"));
    the_plain_gla_is_the_gla();
    a_vote_tells_how_sure_it_is();
    a_message_names_the_bad_setting();
    shorter_structs_take_defaults();
    return 0;
}
