/** The cells on a clipboard. */

/** Word draws ☞ as the letter F in the font Wingdings. The reader knows that font's letters by their private code points. */
const WINGDINGS = 0xf000;

/** The tables of some HTML, with tabs between their cells. */
function cellsIn(html: string): string {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  for (const signs of body.querySelectorAll('span[style*="wingdings" i], font[face*="wingdings" i]')) {
    signs.textContent = signs.textContent.replaceAll(/[!-ÿ]/g, (letter) =>
      String.fromCodePoint(WINGDINGS + letter.codePointAt(0)!),
    );
  }
  const text = (cell: HTMLTableCellElement): string =>
    cell.textContent.replaceAll(/\s+/g, " ").trim() + "\t".repeat(cell.colSpan - 1);
  return [...body.querySelectorAll("tr")].map(({ cells }) => [...cells].map(text).join("\t")).join("\n");
}

/** The clipboard's plain text, unless it has none or that would lose Word's signs. */
export function pastedText(clipboard: DataTransfer): string {
  const [plain, html] = [clipboard.getData("text/plain"), clipboard.getData("text/html")];
  return plain && !/<(span|font)[^>]*wingdings/i.test(html) ? plain : cellsIn(html) || plain;
}
