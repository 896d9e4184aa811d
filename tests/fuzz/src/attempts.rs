//! The coach's calls on attempts at sentences.

use crate::Program;
use rankle_ffi::coach::{sounds::*, *};
use rankle_ffi::generate::rankle_rules_open;
use std::ptr::null;

const SENTENCES: &[&str] = &[
    "The red fox.",
    "thin /θɹi/ ‘bath’",
    "birthday-tea",
    "TH IH1 N | AH0, EY1",
    "stɑp bɹiz",
    "sətɑp | ə",
    "unlisted 3 thin",
    "[thin](/TH IH1 N/) Dr. 狗",
    "",
];
const HEARD: &[&str] =
    &["DH AH R EH D F AA K S", "S IH N AH", "sɪn sɹi bæs", "əstɑp bəɹiz", "? ?", ""];
const TOKENS: &[&str] = &["<blank>", "θ", "s", "ɪ", "n", "AH", "t", "ɑ", "p", "|", "ʕ"];

impl Program<'_> {
    /// Tells whether the learner may have learnt.
    pub(crate) unsafe fn attempt(&mut self) -> bool {
        let (any, learner) = (&mut self.any, self.learner);
        let (rules, sentence) = (any.zeros(1), any.text(SENTENCES));
        let (frames, width) = (any.below(16), 1 + any.below(TOKENS.len()));
        let (mut size, mut phones, mut sounds) = (0, 0, 0);
        rankle_rules_open(self.pack, rules);
        rankle_coach_unknown(rules, sentence, any.results(1), any.results(1));
        if any.rarely() {
            rankle_coach_sounds_needs(rules, &mut size, &mut sounds);
            let ((scratch, size), most) = (any.memory(size), any.about(sounds));
            let (sounds, count) = (any.results(most), any.results(1));
            rankle_coach_sounds(rules, learner, scratch, size, sounds, most, count);
        }
        rankle_coach_needs(rules, learner, sentence, frames.max(9), &mut size, &mut phones);
        let ((scratch, size), most) = (any.memory(size), any.about(phones));
        let (verdicts, count) = (any.results(most), any.results(1));
        let list = any.list(2, |any| any.text(SENTENCES));
        rankle_coach_practice(rules, learner, list, 2, scratch, size, any.results(2));
        rankle_coach_forecast(rules, learner, sentence, scratch, size, verdicts, most, count);

        let (tokens, marks, source) = (any.zeros(width), any.about(phones), any.below(6));
        let mut names = TOKENS.iter();
        let names = any.list(width, |any| any.text(&[names.next().unwrap()]));
        rankle_coach_tokens(rules, names, width, tokens);
        if any.rarely() {
            *tokens.add(any.below(width)) = any.index(200) as u16;
        }
        // Rarely the attempt has a second kind of speech too, which is invalid.
        let [has_frames, is_recognised, is_heard, is_marked] =
            [0..2, 2..3, 3..5, 4..6].map(|sources| sources.contains(&source) || any.rarely());
        let attempt = Attempt {
            size: size_of::<Attempt>() as u32,
            judge_only: any.rarely().into(),
            sentence,
            scores: if has_frames { any.reals(frames * width) } else { null() },
            tokens: if has_frames { tokens } else { null() },
            recognised: if is_recognised { any.text(HEARD) } else { null() },
            heard: if is_heard { any.text(HEARD) } else { null() },
            wrong: if is_marked { any.list(marks, |any| any.index(2) as u8) } else { null() },
            frames: frames as u32,
            width: width as u32,
            token_count: if has_frames { width as u32 } else { 0 },
            wrong_count: if is_marked { marks as u32 } else { 0 },
            summary: any.results(1),
        };
        let status = any.results(1);
        rankle_coach_assess(rules, learner, &attempt, scratch, size, verdicts, most, count, status)
            == 0
            && attempt.judge_only == 0
    }
}
