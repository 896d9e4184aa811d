/* Packs, updates, and two slots in flash. */

#include "common.h"

enum { SLOT = 1024 };

static rankle_carried carry(rankle_learner *learner, buffer snapshot) {
    uint32_t origins[5];
    rankle_carried carried;
    OK(rankle_carry_over(learner, &names, snapshot.bytes, snapshot.length, NULL, 0, origins, 5, &carried));
    return carried;
}

static void a_pack_gives_its_names_and_tableaux(void) {
    rankle_pack pack = opened(read_sample("vcvc.pack")), overt = opened(read_sample("overt.pack"));
    rankle_example example;
    uint32_t constraints, tableaux, index;
    const char *name;
    float likelihoods[3];
    size_t parts, longest;
    OK(rankle_pack_counts(&pack, &constraints, &tableaux));
    assert(constraints == 5 && tableaux == 1);
    assert(!rankle_pack_constraint(&pack, 3, &name) && !strcmp(name, "Parse"));
    assert(!rankle_pack_input(&pack, 0, &name) && !strcmp(name, "VCVC"));
    assert(!rankle_pack_output(&pack, 0, 1, &name) && !strcmp(name, "<V>.CV.<C>"));
    assert(!rankle_pack_find_constraint(&pack, "Parse", &index) && index == 3);
    assert(!rankle_pack_find_input(&pack, "VCVC", &index) && index == 0);
    assert(!rankle_pack_find_output(&pack, 0, "<V>.CV.<C>", &index) && index == 1);
    FAILS(UNKNOWN_NAME, rankle_pack_find_input(&pack, "VC", &index));
    OK(rankle_pack_example(&pack, 0, &example, sizeof example));
    assert(example.heard == RANKLE_NONE && !memcmp(example.counts, marks, sizeof marks));
    assert(!rankle_example_parts(&example, &parts, &longest) && parts == 4 && longest == 1);
    OK(rankle_pack_hear(&overt, 0, "ab", likelihoods, 3));
    assert(likelihoods[0] == 0 && likelihoods[1] == 0 && likelihoods[2] == -INFINITY);
}

/* The firmware knows only its new learner's own call. */
static void a_snapshot_of_mrcd_carries_into_the_next_pack(void) {
    rankle_learner *old = named("mrcd"), *learner;
    rankle_pack gla = pack_of("MODL", saved(named("gla"))), sga = pack_of("MODL", saved(named("sga")));
    const char *name;
    teach(old, &vcvc, 10);
    buffer snapshot = saved(old);
    assert(!rankle_snapshot_constraint(snapshot.bytes, snapshot.length, 1, &name) && !strcmp(name, "NoCoda"));
    for (int weighs = 0; weighs < 2; weighs++) {
        OK(weighs ? rankle_sga_from_pack(malloc(512), 512, &sga, 1, &learner)
                  : rankle_plain_gla_from_pack(malloc(512), 512, &gla, 1, &learner));
        assert(chance(learner, &vcvc) < 0.5f);
        rankle_carried carried = carry(learner, snapshot);
        assert(carried.kept == 5 && carried.converted && carried.reset && chance(learner, &vcvc) > 0.95f);
        assert(!carry(learner, saved(learner)).converted);
    }
}

static void factors_and_fixed_rankings_need_setting_only_once(void) {
    rankle_setting room = {"fixed-rankings", NULL, 1};
    rankle_recipe recipe = {.constraints = 5, .name = "gla", .settings = &room, .setting_count = 1};
    rankle_learner *first = made(recipe), *second = made(recipe);
    const uint32_t pair[] = {4, 0}, cycle[] = {1, 1};
    float factors[] = {1, 0, 1, 1, 1}, values[5];
    rankle_grammar grammar;
    OK(rankle_gla_set_plasticity_factors(first, factors, 5));
    OK(rankle_gla_fix_rankings(first, pair, 1, SCRATCH));
    FAILS(INCONSISTENT, rankle_gla_fix_rankings(first, cycle, 1, SCRATCH));
    carry(second, saved(first));
    assert(alike(first, second));
    teach(second, &vcvc, 100);
    OK(rankle_learner_grammar(second, values, 5, &grammar, sizeof grammar));
    assert(grammar.theory == RANKLE_THEORY_OT && grammar.noise == 2 && values[1] == 100 && values[4] > values[0]);
}

static int holds(const rankle_slots *slots, buffer snapshot) {
    const void *bytes;
    size_t length;
    if (rankle_slots_latest(slots, &bytes, &length) == RANKLE_ERROR_ABSENT) return snapshot.length == 0;
    return length == snapshot.length && !memcmp(bytes, snapshot.bytes, length);
}

static void a_power_cut_spares_the_latest_save(int through_copies) {
    uint8_t flash[2][SLOT], copies[2][SLOT], *page = malloc(SLOT);
    const rankle_slots real = {{flash[0], flash[1]}, SLOT}, copied = {{copies[0], copies[1]}, SLOT};
    buffer latest = {0};
    memset(flash, 0xFF, sizeof flash);
    for (int boot = 0; boot < 3; boot++) {
        rankle_learner *learner = named("gla");
        memcpy(copies, flash, sizeof flash);
        if (boot > 0) carry(learner, latest);
        for (int save = 0; save < 4; save++) {
            rankle_slot_write write;
            teach(learner, &vcvc, save);
            OK(rankle_slots_stage(through_copies ? &copied : &real, learner, &names, page, SLOT, &write));
            memset(flash[write.slot], 0xFF, SLOT);
            assert(holds(&real, latest));
            if (save == boot) {
                OK(rankle_slots_cancel(learner));
                continue;
            }
            memcpy(flash[write.slot], page, write.length);
            assert(holds(&real, latest = saved(learner)));
        }
    }
}

int main(void) {
    a_pack_gives_its_names_and_tableaux();
    a_snapshot_of_mrcd_carries_into_the_next_pack();
    factors_and_fixed_rankings_need_setting_only_once();
    a_power_cut_spares_the_latest_save(0);
    a_power_cut_spares_the_latest_save(1);
    return 0;
}
