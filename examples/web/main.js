// A pronunciation coach in a page. docs/web.md tells how to run it.
// The speaker and the recogniser are simulated: an app gives `{ frames, width }` from its speech model.
import { Coach, Learner, Pack, init } from "rankle";
import { keep } from "./person.js";

const SENTENCES = ["Three thin things.", "The red fox sleeps.", "I think so.", "We like warm milk.", "Happy birthday!"];
const [sentence, said, problem, verdicts, sounds, words, form, button] = [
  "#sentence", "#said", "#problem", "#verdicts", "#sounds", "#words", "form", "button",
].map((selector) => document.querySelector(selector));

await init();
const pack = new Pack(await (await fetch("accent.pack")).arrayBuffer());
const coach = new Coach(pack, new Learner({ pack }));
const withPerson = await keep(coach.learner);

const percent = (chance) => `${Math.round(100 * chance)}%`;

function fill(list, lines) {
  list.replaceChildren(...lines.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
}

/** Shows how the person is doing, and asks for the sentence that they most need, other than the last. */
function ask() {
  sentence.textContent = coach.practice(SENTENCES).find((next) => next !== sentence.textContent);
  said.value = coach.forecast(sentence.textContent).map(({ phone }) => (phone === "TH" ? "S" : phone)).join(" ");
  fill(sounds, coach.sounds().slice(0, 3).map((own) => `${own.sound}: ${percent(own.expected)} wrong, mostly ${own.instead || "left out"}`));
  words.textContent = coach.learner.info.data;
}

async function assess() {
  const { matched, silent, words, phones } = await withPerson(() => coach.assess(sentence.textContent, { recognised: said.value }));
  if (!matched) return fill(verdicts, [silent ? "Nothing was heard. Try again." : "That was another sentence. Try again."]);
  const errors = phones.filter((own) => own.flagged).map((own) => `${words[own.word]}: ${own.instead || "nothing"} for ${own.phone}`);
  fill(verdicts, errors.length > 0 ? errors : ["No errors."]);
  ask();
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  [button.disabled, problem.textContent] = [true, ""];
  await assess().catch((error) => (problem.textContent = error.message));
  button.disabled = false;
});

await withPerson(ask);
button.disabled = false;
