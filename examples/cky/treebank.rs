//! A simulated treebank, in which *of* attaches to a noun and *with* to a verb.

use super::parser::{Sentence, part};
use rankle::Random;
use std::ops::Range;

const S: usize = 0;
const NP: usize = 1;
const VP: usize = 2;
const PP: usize = 3;

const DETERMINERS: Range<usize> = 1..3;
const NAMES: Range<usize> = 3..6;
const NOUNS: Range<usize> = 6..11;
const VERBS: Range<usize> = 11..14;
const OF: Range<usize> = 14..15;
const WITH: Range<usize> = 15..16;

struct Speaker<'a> {
    random: &'a mut Random,
    words: Vec<usize>,
    tree: Vec<u32>,
}

impl Speaker<'_> {
    /// Says one word of a class, and returns its place.
    fn say(&mut self, class: Range<usize>) -> usize {
        self.words.push(class.start + self.random.below(class.len()));
        self.words.len() - 1
    }

    /// Ends a phrase that began at `start`.
    fn close(&mut self, start: usize, label: usize) {
        self.tree.push(part(start, self.words.len(), label));
    }

    fn noun_phrase(&mut self) {
        if self.random.below(2) == 0 {
            self.say(NAMES);
            return;
        }
        let start = self.say(DETERMINERS);
        self.say(NOUNS);
        self.close(start, NP);
        self.maybe_attach(OF, start, NP);
    }

    fn maybe_attach(&mut self, preposition: Range<usize>, start: usize, label: usize) {
        if self.words.len() < 7 && self.random.below(2) == 0 {
            let phrase = self.say(preposition);
            self.noun_phrase();
            self.close(phrase, PP);
            self.close(start, label);
        }
    }
}

/// A sentence and its tree.
pub fn sentence(random: &mut Random) -> (Sentence, Vec<u32>) {
    let mut speaker = Speaker { random, words: Vec::new(), tree: Vec::new() };
    speaker.noun_phrase();
    let verb = speaker.say(VERBS);
    speaker.noun_phrase();
    speaker.close(verb, VP);
    speaker.maybe_attach(WITH, verb, VP);
    speaker.close(0, S);
    (Sentence(speaker.words), speaker.tree)
}
