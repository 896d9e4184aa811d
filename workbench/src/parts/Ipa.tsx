/** Typing the IPA: a palette of symbols, and a key that turns a letter into its relatives. */

import { type ReactNode, useEffect } from "react";

/** Each family starts with the character on the keyboard. */
const FAMILIES =
  "aɑæɐɒ bβɓʙ cçɕ dðɖɗ eəɛɜɘɚ fɸ gɡɣɢɠ hħɦʰɥ iɪɨ jʲʝɟ lɫɬɭɮʎ mɱμ nŋɲɳɴ oɔøœɵɤ rɹɾʁʀɽɻ sʃʂσ tθʈ uʊʉɯ vʌʋ wʷʍɰ xχ yʏ zʒʐʑ ?ʔʕˤ 'ˈˌʼ :ːˑ >→ 0∅".split(
    " ",
  );
const DIACRITICS = [..."\u0303\u0325\u0329\u032f\u032a\u0361\u0301\u0300\u0304\u031a"];
const KEY = "\\";

/** Types `text` where the caret is. This is the only way that keeps a field's own undo. */
const type = (text: string): boolean => document.execCommand("insertText", false, text);

/** Replaces the character before the caret with the next of its family, and tells whether it has one. */
function cycle(): boolean {
  const [field, selection] = [document.activeElement, getSelection()!];
  const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  const [text, caret] = isField
    ? [field.value, field.selectionEnd ?? 0]
    : [selection.focusNode?.nodeValue ?? "", selection.focusOffset];
  const family = FAMILIES.find((own) => own.includes(text[caret - 1]));
  if (!family) return false;
  if (isField) field.setSelectionRange(caret - 1, caret);
  else selection.setBaseAndExtent(selection.focusNode!, caret - 1, selection.focusNode!, caret);
  return type(family[(family.indexOf(text[caret - 1]) + 1) % family.length]);
}

/** The event with which the palette asks the grid to open its active cell for typing. */
export const BEGIN_TYPING = "begin-typing";

function insert(symbol: string): void {
  document.activeElement?.dispatchEvent(new Event(BEGIN_TYPING, { bubbles: true }));
  type(symbol);
}

export function Ipa(): ReactNode {
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      if (event.key === KEY && cycle()) event.preventDefault();
    };
    addEventListener("keydown", listener, true);
    return () => removeEventListener("keydown", listener, true);
  }, []);
  const button = (symbol: string, base = ""): ReactNode => (
    <button key={symbol} tabIndex={-1} onClick={() => insert(symbol)}>
      {base + symbol}
    </button>
  );
  return (
    // A click must not take the focus from the field that is being typed in.
    <aside className="ipa" aria-label="IPA symbols" onMouseDown={(event) => event.preventDefault()}>
      <p className="aside">
        Click a symbol, or type <kbd>{KEY}</kbd> after a letter for its relatives: s, ʃ, ʂ.
      </p>
      <div tabIndex={0} role="group" aria-label="Symbols">
        {FAMILIES.map(([letter, ...symbols]) => (
          <span key={letter}>{symbols.map((symbol) => button(symbol))}</span>
        ))}
        <span>{DIACRITICS.map((mark) => button(mark, "◌"))}</span>
      </div>
    </aside>
  );
}
