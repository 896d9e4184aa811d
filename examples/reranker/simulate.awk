# Writes simulated 3-best lists for two speakers. The recogniser tends to mishear some of each
# speaker's digits as one particular other digit.
function random() { seed = seed * 16807 % 2147483647; return seed / 2147483647 }

BEGIN {
    seed = 1; OFS = "\t"
    print "speaker", "utterance", "truth", "hypothesis", "score"
    for (speaker = 1; speaker <= 2; speaker++) for (take = 0; take < 300; take++) {
        truth = int(10 * random()); rival = (truth + 3 * speaker) % 10
        lead = int(4000 * random()) - (truth % 3 == speaker ? 2500 : 100)
        said = "speaker" speaker OFS take OFS truth
        print said, lead < 0 ? rival : truth, 0
        print said, lead < 0 ? truth : rival, lead < 0 ? lead : -lead
        print said, (truth + 1) % 10, -5000
    }
}
