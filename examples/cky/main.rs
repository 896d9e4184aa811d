//! A CKY parser with the PARSEVAL cost, trained by each online learner of weights on a simulated
//! treebank: `cargo run --example cky`.

mod parser;
mod train;
mod treebank;

fn main() -> rankle::Result<()> {
    println!("{:<24}spans right in new sentences", "learner");
    for (learner, accuracy) in train::with_each_learner(100)? {
        println!("{learner:<24}{:.1}%", 100.0 * accuracy);
    }
    Ok(())
}
