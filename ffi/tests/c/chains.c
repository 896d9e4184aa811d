/* Taggers, adapting them, and chains of one's own. */

#include "common.h"

enum { WEIGHTS = 200 };

static const rankle_setting signed_steps[] = {{"allow-negative", NULL, 1}, {"plasticity", NULL, 0.02}};

/* The sample labels each attribute with its first letter. */
static void a_tagger_labels_a_sentence(void) {
    static const char *const attributes[] = {"y", "xylophone", "zygomaticomaxillary suture"};
    const rankle_sentence sentence = {sizeof sentence, 3, (uint32_t[]){0, 1, 2, 3}, attributes, NULL};
    rankle_pack pack = opened(read_sample("tagger.pack"));
    rankle_tagger tagger;
    uint32_t count, label, labels[3], best[6], found;
    float shares[9], chances[2];
    const char *name;
    size_t asked, least;
    OK(rankle_tagger_open(&pack, &tagger));
    assert(!rankle_tagger_labels(&tagger, &count) && count == 3);
    OK(rankle_tagger_scratch_size(&tagger, 3, 0, &asked));
    FIND_LEAST(least, asked, rankle_tagger_tag(&tagger, &sentence, SIZED(bytes), labels));
    assert(asked <= 2 * least);
    OK(rankle_tagger_tag(&tagger, &sentence, SIZED(asked), labels));
    assert(!rankle_tagger_label(&tagger, labels[0], &name) && !strcmp(name, "Y"));
    assert(!rankle_tagger_find_label(&tagger, "Z", &label) && label == labels[2]);

    OK(rankle_tagger_scratch_size(&tagger, 3, 2, &asked));
    FIND_LEAST(least, asked, rankle_tagger_n_best(&tagger, &sentence, 2, SIZED(bytes), best, chances, &found));
    assert(asked <= 2 * least);
    OK(rankle_tagger_n_best(&tagger, &sentence, 2, SIZED(asked), best, chances, &found));
    assert(found == 2 && !memcmp(best, labels, sizeof labels) && chances[0] >= chances[1]);
    OK(rankle_tagger_marginals(&tagger, &sentence, SIZED(asked), shares, 9));
    assert(fabsf(shares[0] + shares[1] + shares[2] - 1) < 1e-5f && shares[labels[0]] >= chances[0]);
}

/* A tagger for which the attribute `a` gives label 0 these log odds over label 1. */
static rankle_tagger tagger_with(float odds) {
    const uint32_t labels[] = {2, 2, 4}, pairs_and_bucket[] = {0, 0, 0, 0, 1, 13, 1};
    buffer section = {0};
    rankle_tagger tagger;
    append(&section, labels, sizeof labels);
    append(&section, "X\0Y", 4);
    append(&section, pairs_and_bucket, sizeof pairs_and_bucket);
    append(&section, "a", 1);
    append(&section, (float[]){odds / 2, -odds / 2}, 8);
    rankle_pack pack = pack_of("TAGR", section);
    OK(rankle_tagger_open(&pack, &tagger));
    return tagger;
}

static const rankle_sentence just_a = {sizeof just_a, 1, (const uint32_t[]){0, 1}, (const char *const[]){"a"}, NULL};

static rankle_learner *adapter(const float *start) {
    return made((rankle_recipe){.constraints = WEIGHTS, .name = "sga", .start = start, .settings = signed_steps,
                                .setting_count = 2});
}

static float chance_of_label_0(const rankle_learner *learner, const rankle_example *example) {
    float amounts[6];
    OK(rankle_probabilities(learner, example, SCRATCH, amounts, 6));
    return amounts[0];
}

static void a_failed_call_leaves_the_structure_that_was_there(void) {
    rankle_tagger tagger = tagger_with(8);
    rankle_example example = {.size = sizeof example};
    rankle_sentence bad = just_a;
    float start[WEIGHTS];
    size_t size;
    OK(rankle_tagger_start_from(&tagger, start, WEIGHTS));
    rankle_learner *learner = adapter(start), *too_small = made((rankle_recipe){.constraints = 1, .name = "sga"});
    OK(rankle_tagger_structure_size(&tagger, 1, 1, &size));
    void *memory = malloc(size);
    OK(rankle_tagger_structure_for(memory, size, &tagger, learner, &just_a, &example.structure));
    bad.values = (float[]){3e38f};
    FAILS(NOT_FINITE, rankle_tagger_structure_for(memory, size, &tagger, learner, &bad, &example.structure));
    FAILS(BAD_SETTING, rankle_tagger_structure_for(memory, size, &tagger, too_small, &just_a, &example.structure));
    assert(fabsf(chance_of_label_0(learner, &example) - 1 / (1 + expf(-8))) < 1e-5f);
}

static void a_correction_is_not_added_to_what_the_tagger_learns_too(void) {
    const float odds[] = {0, 1.2f, 1.3f};
    rankle_names unnamed = {0};
    buffer snapshot = {0};
    float own = 0;
    for (size_t update = 0; update < COUNT(odds); update++) {
        rankle_tagger tagger = tagger_with(odds[update]);
        uint32_t output, origins[WEIGHTS];
        rankle_example example = {.size = sizeof example, .output = &output, .output_length = 1};
        rankle_carried carried;
        float start[WEIGHTS];
        OK(rankle_tagger_start_from(&tagger, start, WEIGHTS));
        rankle_learner *learner = adapter(start);
        OK(rankle_tagger_structure_for(malloc(512), 512, &tagger, learner, &just_a, &example.structure));
        float trained = chance_of_label_0(learner, &example);
        assert(fabsf(trained - 1 / (1 + expf(-odds[update]))) < 1e-4f);
        if (update == 0) {
            for (uint32_t turn = 0; turn < 1000; turn++) {
                OK(rankle_chain_output(2, &(uint32_t){turn % 8 == 0}, 1, &output));
                teach(learner, &example, 1);
            }
            own = chance_of_label_0(learner, &example);
        } else {
            OK(rankle_carry_over(learner, &unnamed, snapshot.bytes, snapshot.length, NULL, 0, origins, WEIGHTS, &carried));
            float now = chance_of_label_0(learner, &example);
            assert(own > 0.85f && now > own - 0.02f && now <= own);
        }
        snapshot = saved_with(learner, &unnamed);
    }
}

static void a_chain_of_numbered_attributes_is_learnt(void) {
    const rankle_sequence sequence = {sizeof sequence, 2, 3, 3, (uint32_t[]){0, 1, 2, 3}, (uint32_t[]){0, 1, 2}, NULL};
    const uint32_t right[] = {1, 0, 1};
    uint32_t output[5], predicted[5], labels[3];
    rankle_example example = {.size = sizeof example, .output = output, .output_length = 5};
    rankle_learner *learner = made((rankle_recipe){.constraints = (3 + 2) * 2, .name = "perceptron"});
    size_t length;
    OK(rankle_chain(malloc(rankle_chain_size()), rankle_chain_size(), &sequence, &example.structure));
    OK(rankle_chain_output(2, right, 3, output));
    teach(learner, &example, 20);
    OK(rankle_predict_output(learner, &example, SCRATCH, predicted, 5, &length));
    OK(rankle_chain_labels(2, predicted, 3, labels));
    assert(length == 5 && !memcmp(labels, right, sizeof right));
}

int main(void) {
    a_tagger_labels_a_sentence();
    a_failed_call_leaves_the_structure_that_was_there();
    a_correction_is_not_added_to_what_the_tagger_learns_too();
    a_chain_of_numbered_attributes_is_learnt();
    return 0;
}
